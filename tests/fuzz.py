"""Feeds our parsers seeded mutations of small inputs, through the extension.

    python tests/fuzz.py 600                  # ten CPU minutes for each parser
    python tests/fuzz.py 60 dump --seed 7

Any input may be refused. None may cause a panic, a crash or a hang, or leave a failed call's rows behind.
The input in hand is always in the file fuzz.input, in the current folder.
"""

import argparse
import faulthandler
import itertools
import random
import re
import sqlite3
import struct
import time

from hazards import WRITES, cap_memory, prepared, replace_file
from support import ROOT, TICKETS, call, connect
from xxhash import xxh3_64_intdigest

NUMBERS = b"0 -1 1e999 nan 0.5 65536 4294967295 4294967296 9223372036854775807 99999999999999999999".split()
MARKS = [bytes([byte]) for byte in b"\0\t\n\r \"#%'()*,-./:;<=>?@[\\]`{|}\x7f\x80\xff"]
LETTERS = [letter.encode() for letter in "éßİǅﬃ\u0301\u200d\ufeff\u2028’我カ한กकि्א😀\U0010ffff"]
PIECES = [*NUMBERS, *MARKS, *LETTERS, b"\xff\xff\xff\xff\x0f", b"\0\0\xc0\x7f", b"--", b"/*", b"://", b"&#"]

TEXTS = [
    "The studies weren't R vs C++, C#/AT&T; U.S.A. e-mail a@b.example https://b.example/a?b=1 $3.50 v1.2 #tag @you",
    "我喜欢足球比赛 サッカーの試合 축구 경기 ฟุตบอล किताब पानी Straße l'été cafe\u0301 İstanbul книги كتاب 👍🏽",
    "credit cards, parcels and batteries <b>running</b> &amp; snake_case camelCase 1,000 co-op",
]
VECTOR_FILES = {
    "triples": "doc word weight\n1 cat 2\n1 dog 0.5\n2 cat 1\n",
    "uci": "2\n3\n3\n1 1 2\n1 3 1\n2 2 4\n",
    "cluto": "2 3 3\n1 2 3 1\n2 4\n",
    "matrixmarket": "%%MatrixMarket matrix coordinate real general\n% note\n2 3 3\n1 1 2\n1 3 1\n2 2 4\n",
    "svmlight": "+1 qid:3 1:2 3:1 # note\n2,5 0:1 2:4\n",
}
DUMPS = [
    "BEGIN;\n-- it's;\nCREATE TABLE t (id, text); /* ; */\nINSERT INTO t VALUES (1, 'a cat'), (2, 'it''s');\nCOMMIT;",
    "-- MySQL dump\nCREATE TABLE `t` (`id` int(9) NOT NULL, `text` text COMMENT 'a\\'b', KEY `k` (`id`)) ENGINE=InnoDB;"
    "\nLOCK TABLES `t` WRITE;\nINSERT INTO `t` VALUES (1,'it\\'s\\na cat');\n",
    "-- PostgreSQL database dump\n\\connect a\nSET x = 0;\n"
    "CREATE TABLE public.t (id integer, text text DEFAULT 'a'::text);\nINSERT INTO public.t VALUES (1, 'a cat');\n",
]
TABLES = [
    'Report\n\nid,text,label\n1,"a cat, ""asleep""\nhere",pets\n2,bonds fell again,money\n',
    "sep=;\nWhen;What went wrong?\n2026-01-02;The app froze.\n2026-01-03;A parcel was late.\n",
    '7\tthe "cat sat down\n8\tthe dog ran off\n',
]
MARKUP = {
    "json": '[{"id": 1, "text": "a \\u00e9 cat", "label": ["a", "b"], "more": {"x": null}}, {"id": 2, "text": "b"}]',
    "xml": '<?xml version="1.0"?><a><doc id="1"><text>a &amp; <![CDATA[cat]]></text></doc><doc id="2">b</doc></a>',
    "document": "<!doctype html><title>a</title><script>x<y</script><p>a &eacute; &#99;at<br><!-- b --></p>",
}
SCRIPT = """CREATE PROCEDURE p @a int = 1, @b float OUTPUT, LIKE EM READ ONLY AS BEGIN
    DECLARE @i int = 0; WHILE (@i < 3) BEGIN SET @i, @b = @i + 1, 2; IF (@i = 2) BREAK; ELSE CONTINUE; END
    PRINT 'a'; PROGRESS 'b', 1, 2; EXEC ('SELECT 1'); RETURN @a; END
EXEC p 2, @b = @c OUTPUT, *; DROP PROCEDURE IF EXISTS p; THROW ?1"""


def mutated(generator, seeds):
    seed = generator.choice(seeds)
    data = bytearray(seed.encode() if isinstance(seed, str) else seed)
    for _ in range(generator.choice([1, 1, 2, 3, 8])):
        at = generator.randrange(len(data) + 1) if generator.random() < 0.9 else max(len(data) - 8, 0)
        end = at + int(2 ** generator.uniform(0, 6))
        kind = generator.randrange(7)
        if kind == 0:
            del data[at : generator.choice([end, end, None])]
        elif kind == 1:
            data[at : at + 1] = generator.randbytes(1)
        elif kind == 2:
            data[at:at] = generator.choice(PIECES)
        elif kind == 3:
            piece = generator.choice(PIECES)
            data[at : at + len(piece)] = piece
        elif kind == 4:
            data[at:at] = data[at:end] * generator.choice([1, 2, 40])
        elif kind == 5:
            start = generator.randrange(len(data) + 1)
            data[at:at] = data[start : start + end - at]
        elif number := re.search(rb"\d+", bytes(data[at:])):
            data[at + number.start() : at + number.end()] = generator.choice(NUMBERS)
    replace_file("fuzz.input", data)
    return bytes(data)


def language(db):
    files = sorted((ROOT / "sql").rglob("*.sql"))
    procedures = [text + "\nEND" for file in files for text in file.read_text().split("\nEND")[:-1]]
    # Under new names, so that a damaged copy stands in for nothing.
    procedures = [text.replace("CREATE PROCEDURE ", "CREATE PROCEDURE my") for text in procedures]

    def attempt(generator):
        script = mutated(generator, generator.choice([procedures, [SCRIPT]]))
        # A mutation may well loop for ever.
        steps = itertools.count()
        db.set_progress_handler(lambda: next(steps) == 100 and db.interrupt(), 1000)
        db.execute("SELECT docword(?, 1)", [script]).fetchall()

    return attempt


def tokeniser(db):
    options = ["@pairs = 1, @numbers = 1", "@stemming = 'inflectional', @phrase = 'credit card', @synonym = 'a=b'"]
    options += [f"@language = '{name}'" for name in ("french, german", "turkish", "arabic, russian")]
    for corpus, option in enumerate(options):
        call(db, f"EXEC Import 'SELECT text FROM mine LIMIT 2', @corpus = {corpus}, {option}")
    query = "SELECT detect_language(?1), count(*) FROM docword_tokens(?1, ?2)"
    corpora = ["tickets", *range(len(options))]
    return lambda generator: db.execute(query, [mutated(generator, TEXTS), generator.choice(corpora)]).fetchall()


def vectors(db):
    seeds = ['{"1": 2, "7": 0.5, "90": 1e-3}', b"DWV1" + struct.pack("<qdqdqd", 1, 2, 7, 0.5, 90, 3)]

    def attempt(generator):
        data = mutated(generator, seeds)
        given = ["?1" if data.startswith(b"DWV") else "CAST(?1 AS TEXT)", f"'{seeds[0]}'"]
        pair = ", ".join(generator.sample(given, 2))
        calls = [f"{name}({pair})" for name in ("cosine", "js_divergence", "log_prob")]
        calls += [f"{name}({given[0]})" for name in ("entropy", "vector_json")]
        db.execute(f"SELECT {generator.choice(calls)}", [data]).fetchall()

    return attempt


def model(db):
    call(db, "; ".join(WRITES[name] for name in ("KMeans", "PAM", "CDC", "EM_Classic", "Move", "Split")))
    seeds = [blob for (blob,) in db.execute("SELECT Bytes FROM docword_model")]
    text = TICKETS.read_text()[:300]

    def attempt(generator):
        run = generator.randrange(len(seeds))
        data = mutated(generator, [seeds[run]])
        # A right checksum lets the damage reach the decoder.
        checksum = struct.pack("<Q", xxh3_64_intdigest(data[12:]))
        update = "UPDATE docword_model SET Bytes = ?, Checksum = random() WHERE Model = ?"
        db.execute(update, [data[:4] + checksum + data[12:], run + 1])
        db.execute("UPDATE docword_state SET Stamp = random()")
        query = "SELECT * FROM docword_predict(?, (SELECT max(Run) FROM ClusterRun WHERE Model = ?))"
        db.execute(query, [text, run + 1]).fetchall()

    return attempt


def reader(seeds):
    """`seeds` are pairs of a format, or None to have it told from the content, and a file's text."""

    def attempt(db, generator):
        name, seed = generator.choice(seeds)
        mutated(generator, [seed])
        script = "EXEC Import @file = 'fuzz.input', @corpus = 'new', @input_format = ?"
        call(db, script, generator.choice([name, name, None]))

    return lambda db: lambda generator: attempt(db, generator)


PARSERS = {
    "language": language,
    "tokeniser": tokeniser,
    "vectors": vectors,
    "model": model,
    "vector-file": reader(list(VECTOR_FILES.items())),
    "dump": reader([("sql", dump) for dump in DUMPS]),
    "header": reader([("csv", table) for table in TABLES]),
    "markup": reader(list(MARKUP.items())),
}


def fuzz(parser, seconds, seed):
    db = connect(prepared(path="fuzz.db"))
    db.text_factory = bytes
    db.execute("PRAGMA journal_mode = MEMORY")
    attempt = PARSERS[parser](db)
    count = "SELECT count(*) FROM DocText"
    documents = db.execute(count).fetchone()
    generator, started, tried, accepted = random.Random(seed), time.process_time(), 0, 0
    while time.process_time() - started < seconds:
        faulthandler.dump_traceback_later(300, exit=True)
        tried += 1
        db.execute("BEGIN")
        try:
            attempt(generator)
            accepted += 1
        except (sqlite3.Error, UnicodeDecodeError) as error:
            assert "internal error" not in str(error), f"{parser}, input {tried}: {error}"
            assert db.execute(count).fetchone() == documents
        db.set_progress_handler(None, 0)
        db.rollback()
    db.close()
    print(f"{parser}: {tried} inputs, {accepted} accepted, {time.process_time() - started:.0f} s of CPU", flush=True)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("seconds", type=float, help="CPU time for each parser")
    arguments.add_argument("parsers", nargs="*", default=list(PARSERS), help=", ".join(PARSERS))
    arguments.add_argument("--seed", type=int, default=0)
    given = arguments.parse_args()
    faulthandler.enable()
    cap_memory()
    for name in given.parsers:
        fuzz(name, given.seconds, given.seed)
