"""The tokeniser: its tokens, its options and tables, and the languages that it finds."""

import random
import re
from collections import Counter

import pytest
from support import TICKETS, error, partition, run, sql, value, write_csv

SPANISH = [
    "El paquete no ha llegado y la página de seguimiento no muestra nada",
    "Quiero saber dónde está el paquete que pedí la semana pasada",
    "La factura de este mes es más alta que la del mes anterior",
    "Me han cobrado dos veces la factura y quiero una devolución",
    "El repartidor dejó el paquete en la puerta de un vecino",
    "No encuentro la factura de los últimos pedidos en mi cuenta",
]
TEXTS = {
    "spanish": SPANISH,
    "french": ["L'application ne s'ouvre plus depuis la mise à jour", "Je n'ai pas reçu le colis que j'ai commandé"],
    "german": ["Das Paket ist noch nicht angekommen und ich warte", "Die Rechnung für den Monat ist zu hoch"],
    "italian": ["Il pacco non è ancora arrivato e sono preoccupato", "La fattura di questo mese è più alta del solito"],
    "polish": ["Moja paczka jeszcze nie dotarła i nie wiem gdzie jest", "Faktura za ten miesiąc jest bardzo wysoka"],
    "russian": ["Посылка не пришла, и я не знаю, где она", "Счёт за этот месяц выше, чем был раньше"],
    "ukrainian": ["Посилка ще не прийшла, і я не знаю, де вона є", "Рахунок за цей місяць є вищим, що дуже дивно"],
    "chinese": ["我喜欢足球比赛", "iPhone 股票市场下跌"],
    "japanese": ["パスワードをリセットできません", "荷物がまだ届いていません"],
    "thai": ["ฉันชอบฟุตบอล", "พัสดุยังไม่มาถึง"],
}


def quoted(text):
    return "'" + text.replace("'", "''") + "'"


def tokens(text, db=":memory:", column="Token"):
    return [token for (token,) in sql(db, f"SELECT {column} FROM docword_tokens({quoted(text)})")]


def load(texts, *options, db="t.db"):
    return run("import", db, write_csv("t.csv", texts), *options).stderr


def vectors(db="t.db"):
    found = {}
    query = "SELECT Name, Stem, Weight FROM DocText JOIN DocWord USING (Doc) JOIN WordText USING (Word)"
    for name, stem, weight in sql(db, query):
        found.setdefault(name, {})[stem] = weight
    return found


def language(db="t.db"):
    return value(db, "SELECT Language FROM docword_language")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("system isn't up", "system"),
        ("system isn’t up", "system"),
        ("R vs C++, C#/AT&T", "r vs c++ c# at&t"),
        ("the U.S. and a Ph.D.", "u.s ph.d"),
        ("mail <Bob.S+x@mail.example.co.uk>.", "mail bob.s+x@mail.example.co.uk"),
        ("see (https://example.com/a?b=1&c=2).", "see https://example.com/a?b=1&c=2"),
        ("www.example.org/faq, example.com or 10.0.0.1.", "www.example.org/faq example.com 10.0.0.1"),
        ("-3.23E-03 1,000.50 12:30 32-122", "3.23e-03 1,000.50 12:30 32-122"),
        ("x-ray small-scale non-stop snake_case", "x-ray small scale non-stop snake case"),
        ("crashed.It stopped...working", "crashed stopped working"),
        ("“quoted”—words… ❤️ soft\u00adware", "quoted words software"),
        ("किताब पानी", "किताब पानी"),
        ("cafe\u0301 CAFÉ ｆｕｌｌ", "café café full"),
        ("足球比赛iPhone股票", "足球 比赛 iphone 股票"),
        ("ฉันชอบฟุตบอล", "ฉัน ชอบ ฟุตบอล"),
        ("パスワードをリセット", "パスワード リセット"),
        ("z" * 256 + " kept", "kept"),
    ],
)
def test_tokens(text, expected):
    assert tokens(text) == expected.split()


def test_words_are_found_wherever_they_fall_among_the_scanners_windows():
    generator = random.Random(1)
    gaps = [" ", "  ", ", ", ",", "\n", " (", "=", "_", " " * 70, "=" * 70, "—"]
    pieces = ["w" + "q" * generator.choice([1, 3, 7, 14, 15, 16, 62, 63, 64, 130]) for _ in range(2000)]
    text = "".join(piece + generator.choice(["", "é"]) + generator.choice(gaps) for piece in pieces)
    assert tokens(text) == re.findall("[wqé]+", text)


def test_docword_holds_the_tokens_counts_for_any_text():
    generator = random.Random(2)
    alphabet = [*"abAB19 .,'’-@:/&+#_é́ßİяあ€\u200d", "www.", "://", ".com", "the "]
    load(["".join(generator.choices(alphabet, k=generator.randrange(150))) for _ in range(300)], "--language", "en,fr")
    expected = {}
    for name, stem in sql("t.db", "SELECT d.Name, t.Stem FROM DocText d, docword_tokens(d.Text) t"):
        expected.setdefault(name, Counter())[stem] += 1
    assert vectors() == expected


def test_the_three_kinds_of_stemming():
    load(["connects connect connection studies studied"])
    assert vectors()["0"] == {"connect": 3, "studi": 2}
    sql("t.db", "EXEC Vectorize @stemming = 'inflectional'")
    assert vectors()["0"] == {"connect": 2, "connection": 1, "study": 2}
    sql("t.db", "EXEC Vectorize @stemming = 'none'")
    assert len(vectors()["0"]) == value("t.db", "SELECT count(*) FROM WordText") == 5
    assert "root, inflectional or none" in error("sql", "t.db", "EXEC Vectorize @stemming = 'lemma'")


def test_inflectional_stemming_unites_each_words_forms_and_no_others():
    groups = (
        "seek seeks sought, rebel rebelled, bell belled bells, hop hopped hopping, hope hoped hoping hopes, "
        "change changed changing changes, box boxes, class classes, movie movies, try tried tries trying, "
        "child children child's, use used using uses, need needed, status statuses, news, new, compression, compress"
    ).split(", ")
    load(groups, "--stemming", "inflectional")
    stems = [list(vector) for vector in vectors().values()]
    assert all(len(own) == 1 for own in stems), stems
    assert len({own[0] for own in stems}) == len(groups)


def test_changing_a_table_rebuilds_the_vectors():
    load(["Acme lost my Credit-cards", "the parcel holds a credit card", "one package, on credit. Card lost"])
    sql(
        "t.db",
        """INSERT INTO StopWord (Text) VALUES ('ACME'), ('one');
           INSERT INTO docword_phrase (Text) VALUES ('credit card');
           INSERT INTO docword_synonym (Text, Means) VALUES ('parcels', 'package'), ('package', 'box');
           EXEC Vectorize""",
    )
    assert vectors() == {
        "0": {"lost": 1, "credit card": 1},
        "1": {"box": 1, "hold": 1, "credit card": 1},
        "2": {"box": 1, "credit": 1, "card": 1, "lost": 1},
    }
    sql("t.db", "INSERT INTO docword_term (Text) VALUES ('Parcel'), ('credit cards'); EXEC Vectorize")
    assert vectors() == {"0": {"credit card": 1}, "1": {"box": 1, "credit card": 1}, "2": {"box": 1}}


def test_options_fill_the_tables_and_are_remembered():
    options = [
        "--ignore",
        "acme,with respect to",
        "--synonym",
        "NYC=New York",
        "--numbers",
        "off",
        "--phrase",
        "足球比赛",
    ]
    load(["Acme in NYC with respect to 42"], *options)
    load(["Acme in NYC with respect to 42", "new york 7 respect 足球比赛"])
    assert vectors() == {"0": {"new york": 1}, "1": {"new york": 1, "respect": 1, "足球比赛": 1}}
    assert "text=meaning" in error("sql", "t.db", "EXEC Vectorize @synonym = 'nyc'")


def test_a_ring_of_synonyms_is_one_word():
    load(["car auto"], "--synonym", "car=auto", "--synonym", "auto=car")
    assert vectors()["0"] == {"auto": 2}


def test_pairs_are_words_side_by_side():
    load(["red cars, red car in town"], "--pairs", "on")
    assert vectors()["0"] == {"red": 2, "car": 2, "town": 1, "red + car": 2}


def test_stop_words_can_be_kept():
    load(["not the end"], "--stop-words", "off")
    assert vectors()["0"] == {"not": 1, "the": 1, "end": 1}


def test_the_commonest_spelling_is_counted_over_imports():
    load(["Studies studies"])
    load(["Studies studies", "study"])
    assert value("t.db", "SELECT Text FROM WordText") == "studies"
    load(["Studies studies", "study", "study STUDY"])
    assert value("t.db", "SELECT Text FROM WordText") == "study"


@pytest.mark.parametrize("name", TEXTS)
def test_the_language_is_found_and_said(name):
    assert f"its language is {name}." in load(TEXTS[name])


@pytest.mark.parametrize(
    "texts",
    [
        ["die cast car", "per diem", "dog bites man"],
        ["LA office", "MIT login", "de-duplicate", "con call", "pour over"],
        ["ios crash", "sso error", "vpn down", "printer jam"],
        ["café menu", "El Niño data", "Los Angeles parcel", "van de Graaff"],
        ["12345", "!!!", ""],
    ],
)
def test_short_english_texts_stay_english(texts):
    load(texts)
    assert language() == "english"


def test_no_single_ticket_is_taken_for_another_language():
    run("import", "t.db", TICKETS)
    assert sql("t.db", "SELECT DISTINCT detect_language(Text) FROM DocText GROUP BY Doc") == [("english",)]


def test_french_articles_come_off():
    load(TEXTS["french"])
    assert tokens("l'application qu'il utilise", "t.db") == ["application", "utilise"]


def test_a_growing_corpus_ends_as_if_imported_at_once():
    texts = ["ok", *SPANISH]
    load(texts[:1], "--ignore", "vecino")
    assert "spanish, and no longer english" in load(texts)
    records = [{"id": number, "text": text} for number, text in enumerate(texts)]
    load(records[::-1], "--ignore", "vecino", db="once.db")
    assert vectors() == vectors("once.db")


def test_a_chosen_language_holds_until_auto():
    load(SPANISH, "--language", "en")
    load([*SPANISH, "la casa de los gatos"])
    assert language() == "english"
    sql("t.db", "EXEC Vectorize @language = 'auto'")
    assert language() == "spanish"
    assert "spanish" in error("sql", "t.db", "EXEC Vectorize @language = 'klingon'")


def test_two_languages_are_named_by_the_function_words_of_neither():
    run("import", "e.db", TICKETS)
    english = [text for (text,) in sql("e.db", "SELECT Text FROM DocText")]
    run("cluster", write_csv("t.csv", english[:40] + SPANISH), "-k", 6)
    assert language() == "english, spanish"
    assert not {"el", "la", "de", "que", "the", "my"} & {
        word for (word,) in sql("t.db", "SELECT Text FROM ClusterWord")
    }


def test_chinese_is_clustered_by_its_words():
    run("cluster", write_csv("t.csv", ["我喜欢足球比赛", "足球比赛很精彩", "股票市场下跌", "股票市场上涨"]), "-k", 2)
    assert partition("t.db") == {frozenset("01"), frozenset("23")}
    assert {name for (name,) in sql("t.db", "SELECT Name FROM ClusterSummary")} == {"足球比赛", "股票市场"}
