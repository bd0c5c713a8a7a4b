"""Training examples from a parser's tags, entities and dependencies, with data augmentation."""

from collections.abc import Iterator
from functools import partial
from random import Random

from wsd.arrays import Cache
from wsd.build.finding.dataset import (
    ACCURATE_PARSER,
    FAST_PARSER,
    LabelledText,
    Link,
    Sentence,
    TrainingExample,
)
from wsd.build.finding.parsing import ParsedToken, ParserData
from wsd.build.lexemes import is_proper_name
from wsd.lexicon.morphology import Morphology
from wsd.lexicon.sense import POS_LETTERS, find_pos
from wsd.lexicon.tagger import APART, PARTICLE, PHRASE
from wsd.text.tokenizer import normalize_token

_LOCATIONS = {"noun.location", "noun.object"}
# For each entity type, the supersenses of WordNet's capitalised senses that it may have. So the
# company Amazon gets no sense, and neither does any person: few are the one that WordNet means.
_ENTITY_SUPERSENSES = {
    "PERSON": set(),
    "ORG": {"noun.group"},
    "GPE": {*_LOCATIONS, "noun.group"},
    "LOC": _LOCATIONS,
    "FAC": {*_LOCATIONS, "noun.artifact"},
    "PRODUCT": {"noun.artifact", "noun.communication", "noun.food"},
    "WORK_OF_ART": {"noun.communication"},
    "EVENT": {*_LOCATIONS, "noun.act", "noun.event", "noun.time"},
}
_GOAL_PREPOSITIONS = ("to", "into", "onto", "toward", "towards", "against")
_UNINFORMATIVE_TAGS = ("XX", "ADD", "FW", "NFP")
_NOMINAL_RELATIONS = {
    *("nsubj", "nsubjpass", "dobj", "pobj", "attr", "dative", "det", "amod", "compound")
}

_MAX_HEADLINE_TOKENS = 12
_OMITTED_IN_HEADLINES = ("a", "an", "the", ".")
_CORE_RELATIONS = {
    *("nsubj", "nsubjpass", "expl", "aux", "auxpass", "neg", "prt", "dobj", "dative", "attr"),
    *("acomp", "oprd", "pobj", "pcomp", "det", "poss", "case", "compound", "nummod", "intj"),
}
_OPTIONAL_RELATIONS = ("amod", "advmod", "prep")
# By tag and relation, the part of speech of a substitute word, and the probability of substitution.
_SUBSTITUTIONS = {
    ("JJ", "acomp"): ("a", 0.8),
    ("VBP", "ROOT"): ("v", 0.4),
    ("NN", "dobj"): ("n", 0.1),
}
_MIN_SUBSTITUTE_COUNT = 10  # occurrences in SemCor
_FULL_STOP = ParsedToken(".", ".", "punct", -1, -1, "")


def iter_parsed_texts(parser_data: ParserData, morphology: Morphology) -> Iterator[LabelledText]:
    """Yield each parsed sentence, and its augmented variants."""
    labeller, augmenter = ParseLabeller(morphology), Augmenter(morphology)
    for source, parses in (
        (FAST_PARSER, parser_data.fast_parses),
        (ACCURATE_PARSER, parser_data.accurate_parses),
    ):
        for parse in parses:
            for tokens in augmenter.iter_variants(parse.align_tokens()):
                text = " ".join(token.text for token in tokens)
                yield LabelledText(text, partial(labeller.make_example, tokens, source))


class ParseLabeller:
    """Converts a parse to the classes of the tagger and of the linker."""

    def __init__(self, morphology: Morphology) -> None:
        self._morphology, self._inventory = morphology, morphology.inventory
        self._name_supersenses = Cache(self._find_name_supersenses)

    def make_example(
        self, tokens: list[ParsedToken], source: int, sentence: Sentence
    ) -> TrainingExample:
        """Return the labels of a sentence, whose parse is `tokens`."""
        example = TrainingExample(source, [], [])
        if len(sentence.forms) != len(tokens):  # a change of case can split a token such as "Dr."
            return example
        for index, form in enumerate(sentence.forms):
            if self._morphology.find_words(form):
                classes = self._get_word_classes(tokens, index, source)
                example.words.append(((index, index + 1), classes))
        for link in sentence.links:
            link_class = self._get_link_class(link, tokens, sentence.forms)
            example.links.append((link, (link_class,)))
            if link_class != APART and len(link.words) > 1 and not link.is_split:
                pos = find_pos(_find_roots(tokens[link.start : link.end])[-1].tag)
                example.words.append(((link.start, link.end), pos or "ar"))
        return example

    def _get_word_classes(self, tokens: list[ParsedToken], index: int, source: int) -> str:
        """Return a token's correct classes, or "" if the parse does not determine them."""
        morphology, token = self._morphology, tokens[index]
        form = normalize_token(token.text)
        if token.tag.startswith("NNP"):
            is_modifier = token.relation in ("compound", "amod", "nmod")
            head_entities = (other.entity for other in tokens[index:] if other.id == token.head)
            if token.entity == "PERSON" or (is_modifier and "PERSON" in head_entities):  # a title
                return "x"
            is_entity = token.entity in _ENTITY_SUPERSENSES
            if (is_modifier or not is_entity) and self._is_usually_adjective(form):
                return "a"  # "National Park"
            if is_entity:
                has_sense = self._name_supersenses[form] & _ENTITY_SUPERSENSES[token.entity]
                return "n" if has_sense else "x"
            # This is a capitalised common noun, or an entity that the fast parser missed.
            return "nx" if source == FAST_PARSER else "n"
        if token.tag == "CD":
            return "na"
        is_auxiliary = token.relation in ("aux", "auxpass") and any(
            base in morphology.grammar.auxiliaries for base in morphology.get_bases(form)
        )
        if is_auxiliary or token.relation == "intj":
            return "x"
        return "" if token.tag in _UNINFORMATIVE_TAGS else find_pos(token.tag) or "x"

    def _is_usually_adjective(self, form: str) -> bool:
        morphology = self._morphology
        shares = zip(morphology.find_words(form), morphology.compute_shares(form), strict=True)
        return sum(share for word, share in shares if self._inventory.get_pos(word) == "a") > 0.5

    def _find_name_supersenses(self, phrase: str) -> set[str | None]:
        inventory, senses = self._inventory, self._morphology.find_senses(phrase)
        return {
            inventory.senses[s].supersense for s in senses if inventory.spellings[s][0].isupper()
        }

    def _get_link_class(self, link: Link, tokens: list[ParsedToken], forms: list[str]) -> int:
        """Return which of the `LINK_CLASSES` the parse shows."""
        members = [tokens[link.start], *tokens[link.second : link.end]]
        first, last, pos_letters = (
            members[0],
            members[-1],
            [*map(self._inventory.get_pos, link.words)],
        )
        is_verb = first.tag.startswith("VB") and "v" in pos_letters
        if is_verb and len(members) == 2 and last.relation == "prt" and last.head == first.id:
            # In "send it out to them" the particle starts a path, and the verb keeps its own sense.
            has_next = link.is_split and link.end < len(tokens)
            is_path = (
                has_next and tokens[link.end].tag == "IN" and forms[link.end] in _GOAL_PREPOSITIONS
            )
            return PHRASE if is_path else PARTICLE
        if link.is_split:
            gap = tokens[link.start + 1 : link.second]
            return PHRASE if is_verb and _has_object_in_gap(first, gap, members[1:]) else APART
        if all(t.tag.startswith("NNP") and t.entity in _ENTITY_SUPERSENSES for t in members):
            phrase = " ".join(forms[link.start : link.end])
            return PHRASE if self._name_supersenses[phrase] else APART
        if is_proper_name(link.words, self._inventory) and last.text.islower():
            return PHRASE if last.tag.startswith("NNP") else APART  # the constellation Little Dog
        return PHRASE if any(_is_phrase(pos, members, tokens) for pos in pos_letters) else APART


def _find_roots(tokens: list[ParsedToken]) -> list[ParsedToken]:
    """Return the tokens that depend on none of the others."""
    ids = {token.id for token in tokens}
    roots = {t.id: t for t in tokens if t.head not in ids or t.head == t.id}
    return list(roots.values()) or tokens[-1:]


def _has_object_in_gap(verb: ParsedToken, gap: list[ParsedToken], rest: list[ParsedToken]) -> bool:
    """Return whether `verb` has its object in `gap`, and `rest` as its adverbial."""
    if not any(token.relation == "dobj" and token.head == verb.id for token in gap):
        return False
    root, *others = _find_roots(rest)
    if len(rest) == 1:
        return root.relation == "advmod" and root.head == verb.id
    return not others and root.head in {token.id for token in (verb, *gap)}


def _is_phrase(pos: str, members: list[ParsedToken], sentence: list[ParsedToken]) -> bool:
    """Return whether some consecutive tokens could be one word with this part of speech."""
    roots = _find_roots(members)
    root, are_siblings = roots[-1], len({token.head for token in roots}) == 1
    if pos == "v":
        return root.tag.startswith("VB") and roots == members[:1]
    if pos == "n":
        is_nominal = root.tag.startswith(("NN", "CD", "FW")) or members[-1].tag.startswith("NN")
        return are_siblings and is_nominal and not root.tag.startswith("VB")
    if pos == "a":
        return are_siblings and root.tag not in ("VB", "VBZ", "VBP", "VBD")
    # "A little" is no adverb in "a little dog", nor "no doubt" in "I have no doubt", nor "kind of"
    # in "a kind of dog".
    inner_ids = {token.id for token in members} - {root.id}
    dependents = (t for t in sentence if t.head in inner_ids and t not in members)
    is_constituent = all(token.relation == "punct" for token in dependents)
    is_degree = any(t.id == root.head and t.tag[:2] in ("JJ", "RB") for t in sentence)
    is_adverbial = is_degree or all(token.relation not in _NOMINAL_RELATIONS for token in roots)
    return are_siblings and is_constituent and is_adverbial


class Augmenter:
    """Rewrites sentences in label-preserving ways, to cover styles that the corpora lack."""

    def __init__(self, morphology: Morphology) -> None:
        self._stop_words, self._random = morphology.grammar.stop_words, Random(0)
        # By part of speech, the common forms that usually have another: "live" the adjective.
        self._substitutes: dict[str, list[str]] = {pos: [] for pos in POS_LETTERS}
        for form, counts in morphology.form_counts.items():
            is_lemma = morphology.get_bases(form) == {form} and form not in self._stop_words
            if is_lemma and form.isalpha() and sum(counts) >= _MIN_SUBSTITUTE_COUNT:
                for word, count in zip(morphology.find_words(form), counts, strict=True):
                    if 0 < count < sum(counts) / 3:
                        self._substitutes[morphology.inventory.get_pos(word)].append(form)

    def iter_variants(self, tokens: list[ParsedToken]) -> Iterator[list[ParsedToken]]:
        """Yield a sentence, and often the core of one of its clauses, each in several styles."""
        random = self._random
        is_rewritten = tokens[0].text.islower() and random.random() < 0.6  # as WordNet's examples
        yield from self._iter_styles(_format_as_sentence(tokens) if is_rewritten else tokens)
        verbs = [token.head for token in tokens if token.relation in ("nsubj", "nsubjpass")]
        if verbs and len(tokens) > _MAX_HEADLINE_TOKENS and random.random() < 0.6:
            clause = [
                *map(self._substitute_word, self._extract_clause(tokens, random.choice(verbs)))
            ]
            if len(clause) > 2:
                yield from self._iter_styles(_format_as_sentence(clause))

    def _substitute_word(self, token: ParsedToken) -> ParsedToken:
        """Sometimes replace a token by a word whose part of speech only the context shows."""
        pos, probability = _SUBSTITUTIONS.get((token.tag, token.relation), ("n", 0))
        if self._random.random() >= probability or token.text in self._stop_words:
            return token
        return token._replace(text=self._random.choice(self._substitutes[pos] or [token.text]))

    def _iter_styles(self, tokens: list[ParsedToken]) -> Iterator[list[ParsedToken]]:
        """Yield a sentence, and sometimes a copy in lower case, in upper case or as a headline."""
        yield tokens
        draw = self._random.random()
        if draw < 0.05:
            yield [token._replace(text=token.text.lower()) for token in tokens]
        elif draw < 0.07:
            yield [token._replace(text=token.text.upper()) for token in tokens]
        elif draw < 0.25 and len(tokens) <= _MAX_HEADLINE_TOKENS:
            headline = [t for t in tokens if normalize_token(t.text) not in _OMITTED_IN_HEADLINES]
            lower_case = self._stop_words if draw < 0.2 else ()
            yield [
                token
                if index and normalize_token(token.text) in lower_case
                else _capitalize_token(token)
                for index, token in enumerate(headline)
            ]

    def _extract_clause(self, tokens: list[ParsedToken], verb_id: int) -> list[ParsedToken]:
        """Return a verb with its arguments and some of their modifiers, if it can stand alone."""
        relations = _CORE_RELATIONS | {
            r for r in _OPTIONAL_RELATIONS if self._random.random() < 0.5
        }
        ids, size = {verb_id}, 0
        while size < len(ids):
            size = len(ids)
            ids |= {t.id for t in tokens if t.head in ids and t.relation in relations}
        clause = [token for token in tokens if token.id in ids]
        has_complement = any(t.head in ids and t.relation in ("ccomp", "xcomp") for t in tokens)
        is_finite = any(token.tag in ("VBZ", "VBP", "VBD", "MD") for token in clause)
        return clause if is_finite and not has_complement and clause[0].tag[0] != "W" else []


def _format_as_sentence(tokens: list[ParsedToken]) -> list[ParsedToken]:
    return [_capitalize_token(tokens[0]), *tokens[1:]] + [_FULL_STOP] * tokens[-1].text.isalnum()


def _capitalize_token(token: ParsedToken) -> ParsedToken:
    return token._replace(text=token.text[0].upper() + token.text[1:])
