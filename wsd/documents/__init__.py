"""Prose extraction from plain text, HTML, EPUB, Markdown and subtitles."""

from wsd.documents.document import STANDARD_INPUT, Document, read_documents

__all__ = ["STANDARD_INPUT", "Document", "read_documents"]
