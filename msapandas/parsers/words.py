"""Every cue word that the rules know. They are English, except where a comment says otherwise."""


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
APPROVING = _words("correct right best closest final my appropriate accurate")
CHOOSING = _words(
    "choose chose pick select say go classify classified categorize categorized categorise categorised "
    "label labeled labelled rate rated give assign estimate score corresponds corresponding matches"
)
# The last four are "is" in French, German, Spanish and Portuguese.
LINKS = _words(": = ≈ → is are was be it's that's equals seems appears remains est ist es é")
# What may stand between an announcement and its answer.
FILLERS = _words(
    "a an the clearly definitely certainly indeed probably likely most mostly mainly predominantly "
    "generally very quite strongly highly overwhelmingly slightly somewhat simply just still also actually "
    "therefore thus then overall about approximately around roughly exactly solid"
)
CERTAIN = _words("clearly definitely certainly")
# What may follow an announcing noun that is the subject of its sentence.
AFTER_NOUN = LINKS | NOUNS | FILLERS | _words(", ( of for to in here would should must will has expressed")
CONCLUDING = _words("so therefore thus hence overall consequently ultimately conclusion summary final answer")
CORRECTING = _words("wait actually correction reconsider reconsidering reflection corrected revised hmm oops")

# What takes an answer back. The second line holds "not" in other European languages.
NEGATORS = _words(
    "not no never neither nor cannot hardly without unlikely than instead except excluding excludes "
    "exclude eliminate eliminates reject against lacks far out "
    "non pas ni nicht kein keine não niet nie не"
)
UNSPACED_NEGATORS = "不非没沒未无無"  # Chinese, before the label.
UNSPACED_DENIALS = ("ではな", "ではあり", "じゃな", "이 아", "가 아", "이지 않")  # Japanese and Korean, after it.
CONCEDING = _words("although though while whereas despite unlike")
HEDGES = _words("maybe perhaps possibly potentially might may could either or between almost borderline")
CONDITIONS = _words("if whether unless suppose supposing assume assuming otherwise initially example e.g")
OTHER = _words("another other each every possible alternative first initial previous wrong incorrect tempting")
BOUNDS = _words("< > ≤ ≥ least above below over under exceeds")
# A negation or a hedge reaches no further than these.
BREAKS = _words(", ; : — but because since so therefore thus hence making")
CONTRASTS = _words("but however yet")

# A label before one of these is not describing it, as "positive" does in "positive remarks".
FOLLOWERS = _words(
    "because since as due given based with in for on at to of from by and or but if unless though although "
    "despite rather overall here too is was it you they we he she there this that the not which"
)
TOPICS = NOUNS | _words("review tone one")
VERBS = _words("is are was would seems does can cannot could might may has fails isn't doesn't can't")

# Phrases, as regular expressions.
NOT_NEGATING = r"(?:no|without(?: a| any)?) (?:doubt|question)|not only|(?:turns?|comes?|works?) out|so far"
ABSTAINING = (
    r"(?:cannot|can't|can not|unable to|impossible to|hard to|difficult to|no way to|not possible to) "
    r"(?:be )?(?:tell|say|know|determin|decid|answer|classif|help|provid|rate|give|assess)"
    r"|(?:not|n't) (?:know|sure|certain|enough|have enough|have access)|\b(?:unclear|unsure|insufficient)"
    r"|\bit depends|\bnone of the (?:above|given|provided|options|choices|answer|these)|\bis mixed"
)
SECOND_THOUGHT = rf"\b(?:{'|'.join(sorted(CORRECTING))}|second thought|i mean|let me|let's (?:re|double|check))"
MAGNITUDES = {
    "hundred": 10**2,
    "thousand": 10**3,
    "lakh": 10**5,
    "million": 10**6,
    "crore": 10**7,
    "billion": 10**9,
    "bn": 10**9,
    "trillion": 10**12,
    "dozen": 12,
    "万": 10**4,
    "亿": 10**8,
}
