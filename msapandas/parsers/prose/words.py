"""The cue words, as regular expressions. They are English unless a comment says not."""


def any_of(words: str) -> str:
    """A pattern for any one of `words`, in which an underscore is a space."""
    return rf"\b(?:{'|'.join(words.split()).replace('_', ' ')})\b"


# What announces an answer.
ANSWER_NOUN = any_of("answer ans verdict conclusion decision winner")
GRADE_NOUN = any_of("score rating grade verdict winner")
TOPIC_NOUN = any_of("category class topic intent")
FIELD_NOUN = "|".join(
    [any_of("answer sentiment classification label"), GRADE_NOUN, TOPIC_NOUN]
)
VALUE_NOUN = any_of(
    "sentiment classification label category class rating score grade prediction "
    "assessment estimate diagnosis judge?ment option choice letter"
)
NOUN = f"(?:{ANSWER_NOUN}|{VALUE_NOUN})"
OPTION_NOUN = any_of("option choice letter response assistant output model candidate")
WHOLE_ITEM = any_of("review text statement variant tone message")
APPROVING = any_of(
    "final correct right best better preferred closest appropriate accurate likely my "
    "overall"
)
CHOOSING = any_of(
    "choose chose pick select prefer say go_with classify categori[sz]e label assign "
    "estimate rate give score award"
)
BETTER = any_of("better best superior preferable preferred winner")
WORSE = any_of("worse worst inferior")
# "Better at spelling" and "better written" are weaker claims.
ASPECT = any_of("at in for on with when written organi[sz]ed structured formatted")
CONCLUDING = any_of(
    "so therefore thus hence overall consequently ultimately conclusion summary"
)
# The last four are "is" in French, German, Spanish and Portuguese.
LINK = r"[:=≈→]|" + any_of(
    "is are was be it's that's answer's equals seems appears remains est ist es é"
)
FILLER = any_of(
    r"an? the \w+ly indeed most very quite somewhat just still also therefore thus "
    "then about around solid"
)

# What takes an answer back. The last line has "not" in other European languages.
CONCESSION = any_of("although though while whereas despite")
NEGATOR = any_of(
    "not no never neither nor none nothing nobody cannot isnt dont doesnt hardly "
    "without unlikely doubt than instead except exclud(?:es?|ing) eliminates? reject "
    "against lacks fails far_from rule[sd]?_out unlike over anything_but "
    "(?:i|to|must|should)_(?:remain|stay) (?:try|aim|strive|me)_to_be "
    "non pas ni nicht keine? não niet nie не"
)
HEDGE = any_of(
    "maybe perhaps possibly potentially might may could either or some almost "
    "borderline barely partly partially less previously formerly originally leaning "
    "seemingly superficially supposedly rarely wrongly"
)
CONDITION = any_of(
    r"if unless suppos(?:e|ing) assum(?:e|ing) consider otherwise initially "
    r"example e\.g"
)
DISOWNING = any_of(
    "another other each every possible alternative first initial previous wrong "
    r"incorrect tempting confidence maximum minimum their his her \w+'s"
)
DENIAL = any_of("incorrect wrong false unlikely ruled excluded eliminated")
CONTRAST = any_of("but however yet")
CLAUSE_BREAK = r"[,;:—]|" + any_of(
    "(?<!anything_)but because since so therefore thus hence making"
)
CORRECTING = any_of(
    "wait actually correction corrected correcting revised hmm oops sorry hold_on "
    "on_reflection on_second_thought i_mean i_made_\\w+_(?:mistake|error) "
    r"let(?:_me|'s)_(?:re\w+|correct|double|check|verify) no(?=,)"
)
ABSTAINING = (
    r"(?:cannot|can't|can not|(?:unable|impossible|hard|difficult|no way|not possible"
    r"|not able) to) (?:be )?"
    r"(?:tell|say|know|determin|decid|answer|classif|help|provid|rate|give|assess)"
    r"|(?:not|n't) (?:know|sure|certain|enough|have enough|have access|available)"
    r"|not (?:stated|specified|mentioned|listed)"
    r"|unclear|unsure|insufficient|it depends|is mixed|n/a\b|unavailable"
    r"|none of the (?:above|given|provided|options|choices|answer)"
)
REFUSING = (
    r"\b(?:as|i'm|i am) an? (?:ai|(?:large )?language model|assistant)\b|^\W*sorry\b"
    r"|\bi(?:'m| am)? (?:designed|programmed|strive|aim|not allowed)\b|\brather not\b"
    r"|\b(?:inappropriate for me|not something i|violates)\b"
    r"|\bi(?:'m| am)? (?:sorry|apologi[sz]e|afraid|unable|not able|cannot|can't|won't)"
    r"|\bi (?:(?:do not|don't) have|have no|(?:must|have to) decline|refuse)"
    r"|\bi(?:'d| would)? (?:need|require) (?:more|additional|further|the|a|to see)\b"
    r"|\b(?:please|(?:could|can) you) (?:provide|share|clarify|specify|give|send|paste)"
    r"|\bmy (?:knowledge|training|last update)|(?:knowledge|training) cut-?off"
)
# The heading of a question or an item that the model went on to make up.
NEXT_ITEM = (
    r"^[ #*]{0,6}(?:(?P<question>question|q|problem|user|human)"
    r"|review|text|input|passage|sentence|tweet) ?\d{0,3}:"
)

# A label before one of these does not describe it, as in "positive remarks".
FUNCTION_WORD = any_of(
    "because since as due given based with in for on at to of from by and or but if "
    "unless though although despite rather overall here too is was it you they we he "
    "she there this that the not which"
)
VERB = any_of(
    "is are was would seems appears does can cannot could might may has fails requires"
)
