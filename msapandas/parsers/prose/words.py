"""Every cue that the rules know. They are English, except where a comment says otherwise."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# What announces an answer.
ANSWER_NOUNS = _words("answer verdict conclusion decision")
VALUE_NOUNS = _words(
    "sentiment classification label category class rating score grade prediction assessment estimate "
    "diagnosis judgment judgement"
)
OPTION_NOUNS = _words("option choice letter")
NOUNS = ANSWER_NOUNS | VALUE_NOUNS | OPTION_NOUNS
APPROVING = _words("correct right best closest appropriate accurate likely my overall")
DISOWNING = _words(
    "another other each every possible alternative first initial previous wrong incorrect tempting "
    "confidence maximum minimum"
)
CHOOSING = _words(
    "choose chose pick select say go classify classified categorize categorized categorise categorised "
    "label labeled labelled rate rated give assign estimate score reclassified"
)
MATCHING = _words("corresponds corresponding matches matching")
WHOLE_ITEMS = _words("review text statement variant tone message")
CONCLUDING = _words(
    "so therefore thus hence overall consequently ultimately conclusion summary"
)
# The last four are "is" in French, German, Spanish and Portuguese.
LINKS = _words(
    ": = ≈ → is are was be it's that's equals seems appears remains est ist es é"
)
FILLERS = _words(
    "a an the clearly definitely certainly indeed probably likely most mostly mainly predominantly "
    "generally very quite strongly highly overwhelmingly slightly somewhat simply just still also actually "
    "therefore thus then about approximately around roughly exactly solid"
)

# What takes an answer back. The last line holds "not" in other European languages.
CONCESSIONS = _words("although though while whereas despite")
NEGATORS = CONCESSIONS | _words(
    "not no never neither nor none nothing nobody cannot isnt dont doesnt hardly without unlikely doubt than "
    "instead except exclude excludes excluding eliminate eliminates reject against lacks fails far out "
    "unlike "
    "non pas ni nicht kein keine não niet nie не"
)
UNSPACED_NEGATORS = "[不没沒未无無]|非(?!常)"  # Chinese, before the label.
UNSPACED_DENIALS = (
    "ではな|ではあり|じゃな|이 아|가 아|이지 않"  # Japanese and Korean, after it.
)
DENIALS = _words("incorrect wrong false unlikely ruled excluded eliminated")
HEDGES = _words(
    "maybe perhaps possibly potentially might may could either or between some almost borderline barely "
    "partly partially less previously formerly originally"
)
CONDITIONS = _words(
    "if whether unless suppose supposing assume assuming consider otherwise initially example e.g"
)
CONTRASTS = _words("but however yet")
BREAKS = _words(", ; : — but because since so therefore thus hence making")
BOUNDS = _words("< > ≤ ≥ <= >= least most above below over under exceeds")

# A label before one of these does not describe it, as "positive" does in "positive remarks".
FUNCTION_WORDS = _words(
    "because since as due given based with in for on at to of from by and or but if unless though although "
    "despite rather overall here too is was it you they we he she there this that the not which"
)
VERBS = _words(
    "is are was would seems appears does can cannot could might may has fails requires"
)

# Phrases, as regular expressions.
NEGATING = (
    r"n't|anything but|(?:wrong|false|incorrect|hesitate|disagree|refuse) (?:to|that)\b"
    r"|(?:mistake|misleading|premature|inappropriate|unable|impossible|insufficient(?: \w+)?) to\b"
    r"|(?:^\W*+|needs? [^,;]{1,60} )to (?:get|reach|earn|achieve|receive|merit) an?\b"  # A goal not yet met.
)
UNMET = r"would (?:require|need)"
DEFINING = ("requires ", "is reserved ")
SUPPOSING = (
    r"\b(?:(?:if|unless|otherwise)\b[^.!?\n]*\b(?:would(?! like)|could|might)"
    r"|alternative(?:ly)?|another answer)\b"
    r"|(?:^|[.!?\n])\W{0,4}(?:(?:for )?example|(?:the )?(?:expected|required) (?:format|schema))\b"
)
# Set phrases in which "yes", "no" or any other label answers nothing.
IDIOMS = (
    r"yes[,.!]? i(?: can| will|'ll|'d be \w+ to) (?:\w+ly )?(?:help|assist)"
    r"|(?<=[a-z] )(?<!\bis )no\. ?\d|(?<=\bfalse )"
)
NOT_NEGATING = r"(?:no|without(?: a| any)?) (?:doubt|question)|not only|(?:turns?|comes?|works?) out|so far"
ABSTAINING = (
    r"(?:cannot|can't|can not|(?:unable|impossible|hard|difficult|no way|not possible) to) "
    r"(?:be )?(?:tell|say|know|determin|decid|answer|classif|help|provid|rate|give|assess)"
    r"|(?:not|n't) (?:know|sure|certain|enough|have enough|have access)|unclear|unsure|insufficient"
    r"|it depends|none of the (?:above|given|provided|options|choices|answer)|(?:is|sentiment:) mixed"
    r"|n/a\b|unavailable|not available|(?:knowledge|training) cut-?off"
)
CORRECTING = (
    r"(?:wait|actually|correction|corrected|revised|hmm|oops|sorry|no,|on reflection|on second thought|i mean"
    r"|let(?: me|'s) (?:re|double|check|verify))"
)
MAGNITUDES = {
    "dozen": 12,
    "hundred": 10**2,
    "thousand": 10**3,
    "lakh": 10**5,
    "million": 10**6,
    "crore": 10**7,
    "billion": 10**9,
    "bn": 10**9,
    "trillion": 10**12,
    "quadrillion": 10**15,
    "千": 10**3,  # Chinese and Japanese, from here on.
    "万": 10**4,
    "亿": 10**8,
    "億": 10**8,
}
