"""`wsd download`, with canned replies in place of the network."""

import hashlib
import io
import zipfile
from email.message import Message
from urllib.error import URLError
from urllib.response import addinfourl

import nltk.downloader
import pytest

FILES = ("index.sense", "data.noun", "data.verb", "data.adj", "data.adv")


@pytest.fixture(autouse=True)
def replies(monkeypatch):
    """What the server sends, in order. When there is no more, the network is down."""
    queue = []

    def open_url(url, *args, **options):
        if not queue:
            raise URLError("no route")
        return addinfourl(io.BytesIO(queue.pop(0)), Message(), url, 200)

    monkeypatch.setattr(nltk.downloader, "urlopen", open_url)
    return queue


@pytest.fixture
def corpora(tmp_path, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    (tmp_path / "corpora").mkdir()
    return tmp_path / "corpora"


def make_wordnet_zip(version):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name in FILES:
            archive.writestr(f"wordnet/{name}", f"  14 WordNet {version} Copyright 2006\n")
    return data.getvalue()


def make_index(package):
    return (
        '<nltk_data><packages><package id="wordnet" subdir="corpora" unzip="0" '
        f'url="http://127.0.0.1/wordnet.zip" size="{len(package)}" unzipped_size="160" '
        f'checksum="{hashlib.md5(package).hexdigest()}" '
        f'sha256_checksum="{hashlib.sha256(package).hexdigest()}"/></packages></nltk_data>'
    ).encode()


def get_download_error(cli):
    status, out, err = cli("download", "wordnet")
    assert (status, out, err.count("\n")) == (2, "", 1)
    return err


def test_installed_data_needs_no_network(cli, nltk_data):
    status, out, _ = cli("download")
    assert (status, [line.split(":")[0] for line in out.splitlines()]) == (0, ["wordnet", "semcor"])


def test_no_network_names_the_fix(cli, corpora):
    assert "no route" in (err := get_download_error(cli)) and "NLTK_DATA" in err


@pytest.mark.parametrize(
    "page", [b"<!doctype html><p>Sign in<br>", b"<html><body>Sign in</body></html>", b""]
)
def test_a_captive_portal_is_named(cli, corpora, replies, page):
    replies.append(page)
    assert "sign in" in get_download_error(cli)
    assert list(corpora.iterdir()) == []


def test_a_portals_page_is_not_installed_as_the_package(cli, corpora, replies):
    replies += [make_index(make_wordnet_zip("3.0")), b"<html>Sign in</html>"]
    assert "could not be downloaded" in get_download_error(cli)
    assert list(corpora.iterdir()) == []


def test_an_empty_directory_is_not_an_installation(cli, corpora, replies):
    (corpora / "wordnet").mkdir()
    assert f"{corpora / 'wordnet'} is empty" in get_download_error(cli)
    replies += [make_index(package := make_wordnet_zip("3.0")), package]
    assert cli("download", "wordnet")[0] == 0
    assert (corpora / "wordnet.zip").read_bytes() == package


def test_a_broken_zip_file_is_fetched_again(cli, corpora, replies):
    (corpora / "wordnet.zip").write_bytes((package := make_wordnet_zip("3.0"))[:100])
    replies += [make_index(package), package]
    assert cli("download", "wordnet")[0] == 0
    assert (corpora / "wordnet.zip").read_bytes() == package


def test_another_version_is_named_and_kept(cli, corpora, replies):
    (corpora / "wordnet.zip").write_bytes(existing := make_wordnet_zip("3.1"))
    replies += [make_index(package := make_wordnet_zip("3.0")), package]
    assert "wordnet.zip is WordNet 3.1, and wsd needs 3.0" in get_download_error(cli)
    assert "is WordNet 3.1" in cli("senses", "bass", "--definitions")[2]
    assert (corpora / "wordnet.zip").read_bytes() == existing
