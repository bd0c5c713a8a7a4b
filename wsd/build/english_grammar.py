"""The English word lists and constants that the build writes into the lexicon."""

from wsd.lexicon.morphology import Grammar, InflectionRule
from wsd.lexicon.sense import POS_LETTERS

# Each class's words. Those before the bar never have a sense, although WordNet lists look-alikes
# such as "a" the vitamin and "in" the inch. Those after it may: "a can", "a gold mine".
_CLASSES = {
    "article": "a an the every another |",
    "determiner": "this that these those each either neither some any no all both"
    " | such other same",
    "quantity": "| more most much many few own one ones",
    "possessive": "my our your thy his its their whose |",
    "subject": "i we he she they thou who |",
    "object": """me us him them thee myself ourselves yourself yourselves himself herself itself
        themselves ours yours hers theirs whom | mine""",
    "pronoun": """you it anybody anyone anything everybody everyone everything nobody nothing
        somebody someone something |""",
    "her": "her |",
    "question": "which what when where why how whoever whatever whichever whenever wherever |",
    "conjunction": "and or but nor |",
    "clause": "if because although though unless whether while whereas since until till |",
    "comparison": "than as |",
    "to": "to |",
    "of": "of |",
    "preposition": """in on at by for with from into onto upon within without among amongst between
        during against toward towards via per despite beside
        | about above across after before behind below beyond under through""",
    "particle": "| up down off out over along around",
    "modal": "would could should shall ought cannot ca wo sha 'll 'd | can may might must will",
    "negation": "not n't |",
    "be": "'re 'm ai | be am is are was were been being",
    "'s": "'s |",
    "have": "'ve | have has had having",
    "do": "| do does did doing done",
    "degree": "| so too very",
    "adverb": "| there here then also just only again ever yet",
}

_ANY = ".{2,}"
# One short syllable doubles its consonant instead: "hoped" is not a form of "hop".
_UNDOUBLED = "(?![^aeiou]*[aeiou][^aeiouwxy]$).{2,}"
_LONG = ".{4,}"
# The endings of Latin and Greek plurals, each with its singular's.
_CLASSICAL = "a:um a:on ae:a i:us ices:ex ices:ix es:is mata:ma ina:en"
_PARTICLES = """about across ahead along apart around aside away back behind by down forth forward
    home in off on out over round through together under up"""
_PREFIXES = """anti auto bi bio co counter de dis e eco ex extra geo hyper inter intra macro mega
    meta micro mid mini mis mono multi neo non pan para poly post pre pro proto pseudo quasi re semi
    sub super trans tri ultra un uni vice"""
# The commonest function words of the languages that use the Latin alphabet, less any that is an
# ordinary English word ("die", "son", "pour", "come") or a common abbreviation.
_FOREIGN_WORDS = {
    "Spanish": "el la los las un una unos unas de del y que en es por para con se su sus lo le"
    " les más pero como muy está están este esta estos fue yo ella sí también cuando porque",
    "French": "le les une des du et est sont dans sur avec je tu il elle nous vous ils elles ne"
    " pas qui ce cette ces au aux à été être mais ou où très mon votre suis",
    "German": "der das dem den ein eine einen einem einer und ist sind nicht mit von zu zum zur"
    " auf für ich sie wir ihr sich auch aus bei nach wird werden wurde oder aber dass haben",
    "Italian": "gli di della dei delle degli nel nella che è sono uno più anche alla sul sulla"
    " questo questa perché",
    "Portuguese": "uma um os da das dos na nas nos não em ao com foi são ele ela eu você mas muito",
    "Dutch": "het een van ik niet zijn op voor naar ook maar dat wij zij deze heeft aan bij",
    "Nordic": "och att är det som på inte jag og ikke jeg til av af har för",
    "Slavic": "się nie że jak jako też przez oraz jsem jsou nije",
    "Indonesian": "dan ini itu dengan untuk tidak dari saya ada akan",
    "Turkish": "bir ve bu için ile değil çok",
}
_POSSESSIVES = "my your his her its our their"
_REFLEXIVES = "myself yourself himself herself itself ourselves yourselves themselves"

# Inflections that WordNet's lists have for only some words. They yield to other readings, so that
# "putted" is not a form of "put", nor "matter" of "mat".
_RARE = [
    *(
        InflectionRule(2 * consonant + ending, consonant, pos, ".+[aeiou].", blocking_pos)
        for consonant in "bdfgklmnprstvz"
        for ending, pos, blocking_pos in [
            ("ed", "v", "v"),
            ("ing", "v", "v"),
            ("es", "nv", POS_LETTERS),
            ("er", "a", POS_LETTERS),
            ("est", "a", POS_LETTERS),
        ]
    ),
    *(InflectionRule(f"ck{ending}", "c", "v", _ANY, "v") for ending in ("ed", "ing")),
    *(InflectionRule(ending, "", "v", ".{3,}", POS_LETTERS) for ending in ("ed", "ing")),  # "bused"
    InflectionRule("ying", "ie", "v", _ANY, "v"),
    InflectionRule("ves", "fe", "n", _ANY, POS_LETTERS),
    *(
        InflectionRule(a, b, "n", _LONG, POS_LETTERS)
        for a, b in (p.split(":") for p in _CLASSICAL.split())
    ),
]

GRAMMAR = Grammar(
    word_classes={
        word: name for name, words in _CLASSES.items() for word in words.replace("|", "").split()
    },
    senseless=[word for words in _CLASSES.values() for word in words.split("|")[0].split()],
    foreign_words=sorted(set(" ".join(_FOREIGN_WORDS.values()).split())),
    rules=[
        InflectionRule("s", "", "nv", ".+[^s]"),
        InflectionRule("es", "", "nv", ".+[sxzo]|.*[cs]h"),
        InflectionRule("ies", "y", "nv", _ANY),
        InflectionRule("ves", "f", "n", _ANY),
        InflectionRule("men", "man", "n", _ANY),
        InflectionRule("ed", "e", "v", _ANY),
        InflectionRule("ed", "", "v", _UNDOUBLED),
        InflectionRule("ied", "y", "v", _ANY),
        InflectionRule("ing", "e", "v", _ANY),
        InflectionRule("ing", "", "v", _UNDOUBLED),
        InflectionRule("er", "e", "a", _ANY),
        InflectionRule("er", "", "a", _UNDOUBLED),
        InflectionRule("ier", "y", "a", _ANY),
        InflectionRule("est", "e", "a", _ANY),
        InflectionRule("est", "", "a", _UNDOUBLED),
        InflectionRule("iest", "y", "a", _ANY),
        *_RARE,
    ],
    particles=_PARTICLES.split(),
    prefixes=_PREFIXES.split(),
    placeholders={pronoun: ["one 's", "someone 's"] for pronoun in _POSSESSIVES.split()}
    | {pronoun: ["oneself"] for pronoun in _REFLEXIVES.split()},
    clitics={"'s": "be", "'m": "be", "'re": "be", "'ve": "have"},
    auxiliaries=["be", "have", "do"],
    participle_suffixes=["ing", "ed"],
    participle_bias=3,
    inflected_share=0.25,
    max_multiword_tokens=9,
    rarity_step=1.7,
    rarity_levels=3,
)
