"""Dialogue extraction from SubRip and WebVTT subtitles."""

import html
import re
from collections.abc import Callable, Iterator

import webvtt
from webvtt.errors import WebVTTError

from wsd.errors import CorpusError

_FORMAT_NAMES = {"srt": "SubRip", "vtt": "WebVTT"}
_SPEAKER_MARK = re.compile(r"(?:[-–—](?![-\d])|>>+)\s*")
_SOUND_DESCRIPTION = re.compile(r"\[[^\[\]]*\]|^\([^()]*\)$|[♪♫]", re.MULTILINE)
_RUBY_TEXT = re.compile(r"<rt\b[^<]*")
# The SubRip parser appends a cue whose timing is invalid or truncated to the previous cue's text.
_INVALID_CUE_HEADER = re.compile(
    r"^(\ufeff?\d+\n)?\d+:[\d:,.]+ *[-–—]+ *>.*|^\d+\n\d\d:\d\d[\d:,.]*$", re.MULTILINE
)
_ELLIPSES = ("...", "…")
_MAX_TRANSITION_SECONDS = 0.1  # roll-up captions hold the previous line in a cue this short


def extract_dialogue(source: str, format: str, name: str, report: Callable[[str], None]) -> str:
    """Return the dialogue, with cues joined by spaces and a blank line after each speaker's turn.

    format: "srt" or "vtt".
    report: receives one line for each block that is not a valid cue.
    """
    if not source.strip():
        return ""
    try:
        subtitles = webvtt.from_string(source.lstrip("\n"), format=format)
    except WebVTTError as error:
        raise CorpusError(
            f"{name}: it is not valid {_FORMAT_NAMES[format]} ({error}); "
            "correct it, or read it with format='text' (--input-format text)"
        ) from None
    for issue in subtitles.parse_issues:
        report(f"passed over a part of {name}: {issue}")

    turns: list[list[str]] = []
    for line, starts_turn in _iter_lines(subtitles, format):
        if starts_turn or not turns:
            turns.append([])
        elif line.startswith(_ELLIPSES) and turns[-1][-1].endswith(_ELLIPSES):
            # An ellipsis on both sides of a cue boundary marks a sentence that continues.
            turns[-1][-1], line = turns[-1][-1].rstrip(".…"), line.lstrip(".…")
        turns[-1].append(line)
    texts = (" ".join(" ".join(turn).split()) for turn in turns)
    return "".join(f"{text}\n\n" for text in texts if text)


def _iter_lines(subtitles: webvtt.WebVTT, format: str) -> Iterator[tuple[str, bool]]:
    """Yield each line of dialogue without markup, and whether it starts a speaker's turn."""
    previous_line, previous_end, previous_voice = "", "", None
    for cue in subtitles.captions:
        is_new_voice = cue.voice not in (None, previous_voice)
        previous_voice = cue.voices[-1] if cue.voices else previous_voice
        raw_text = _RUBY_TEXT.sub("", cue.raw_text.strip())
        cue.raw_text = re.sub(r"\n(?=<v[ .][^<>]*>[^-])", "\n- ", raw_text)
        text = html.unescape(cue.text) if format == "srt" else cue.text
        text = _INVALID_CUE_HEADER.sub("", text)
        text = _SOUND_DESCRIPTION.sub("", text.replace("\\N", "\n").replace("\\h", " "))
        lines = list(filter(None, map(str.strip, text.splitlines())))
        duration = _to_seconds(cue.end) - _to_seconds(cue.start)
        is_roll_up = len(lines) > 1 or duration < _MAX_TRANSITION_SECONDS
        if is_roll_up and cue.start == previous_end and lines[:1] == [previous_line]:
            del lines[0]
        previous_end = cue.end
        for index, line in enumerate(lines):
            previous_line, mark = line, _SPEAKER_MARK.match(line)
            yield line[mark.end() if mark else 0 :], bool(mark) or (is_new_voice and index == 0)


def _to_seconds(timestamp: str) -> float:
    hours, minutes, seconds = map(float, timestamp.split(":"))
    return 3600 * hours + 60 * minutes + seconds
