"""Clusters' names, keywords and examples."""

import csv
import random

from support import TICKETS, run, sql, topic_corpus, write_csv

CARD = ["My card has not arrived", "The card hasn't arrived yet", "Card not arrived, sadly", "New card not arrived"]
RATE = ["The exchange rate is wrong", "Which exchange rate applies", "Bad exchange rate", "Explain your exchange rates"]


def cluster(texts, k, *options, db="t.db"):
    run("cluster", write_csv("t.csv", texts), "-k", k, "--db", db, *options)
    return [name for (name,) in sql(db, "SELECT Name FROM ClusterSummary ORDER BY Cluster")]


def keywords(db="t.db"):
    return {word for (word,) in sql(db, "SELECT Text FROM ClusterWord")}


def test_a_name_is_the_phrase_that_people_wrote():
    assert set(cluster(CARD + RATE, 2)) == {"card not arrived", "exchange rate"}


def test_names_are_real_words():
    names = cluster(["the studies", "the study", "the batteries", "the battery"], 2)
    assert min(names) in ("battery", "batteries") and max(names) in ("study", "studies")


def test_a_proper_name_keeps_its_capitals():
    texts = ["Flights to New York are late", "Hotels in New York", "We love New York", *RATE]
    assert "New York" in cluster(texts, 2)


def test_a_verb_keeps_its_particle():
    texts = ["I cannot top up", "How to top up abroad", "My top up vanished", *RATE]
    assert "top up" in cluster(texts, 2)


def test_function_words_name_nothing_even_when_they_are_counted():
    cluster(CARD + RATE, 2, "--stop-words", "off")
    assert not keywords() & {"the", "not", "my", "is"}


def test_boilerplate_names_nothing():
    def mail(body, agent):
        return (
            f"From: {agent}@example.com\nRe: {body}\nDear support team,\n{body}.\n"
            f"> quoted {agent} nonsense\nKind regards,\n{agent} Smithers\n{agent} Department"
        )

    names = cluster([mail(body, "Zelda") for body in CARD] + [mail(body, "Quentin") for body in RATE], 2)
    assert set(names) == {"card not arrived", "exchange rate"}
    assert not keywords() & {"re", "regards", "dear", "zelda@example.com"}


def test_a_repeated_footer_names_nothing():
    texts = [f"{body} this week. Zebra Holdings accepts no liability." for body in CARD] + RATE
    assert not any("zebra" in name.lower() or "liability" in name for name in cluster(texts, 2))


def test_names_are_distinct_even_when_the_words_are_the_same():
    names = cluster(["apple pear", "apple apple apple pear", "apple pear pear pear"], 3)
    assert len(set(names)) == 3


def test_a_kept_name_stays_and_is_not_given_again():
    cluster(CARD + RATE, 2)
    sql(
        "t.db",
        """UPDATE docword_cluster SET Name = 'Exchange Rate', Renamed = 1 WHERE Name = 'card not arrived';
           DECLARE @docs object, @k numeric, @corpus text;
           EXEC Run_Begin @k OUTPUT, @corpus OUTPUT, @docs OUTPUT;
           EXEC Run_Describe 1, @docs""",
    )
    names = [name for (name,) in sql("t.db", "SELECT Name FROM docword_cluster ORDER BY Renamed DESC")]
    assert names[0] == "Exchange Rate" and names[1].startswith("exchange rate, ")


def test_descriptions_depend_on_content_alone():
    with open(TICKETS, encoding="utf-8") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    texts += [text.upper() for text in texts[:30]]
    query = "SELECT s.Name, s.Keywords, e.Rank, e.Text FROM ClusterSummary s JOIN ClusterExample e USING (Cluster)"
    cluster(texts, 6, db="a.db")
    random.Random(3).shuffle(texts)
    cluster(texts, 6, db="b.db")
    assert sorted(sql("a.db", query)) == sorted(sql("b.db", query))


def test_examples_are_members_without_repeats():
    cluster(CARD + CARD + RATE, 2)
    query = "SELECT e.Text, e.Cluster = d.Cluster FROM ClusterExample e JOIN DocCluster d USING (Doc)"
    examples = sql("t.db", query)
    assert all(is_member for _, is_member in examples)
    assert len({text for text, _ in examples}) == len(examples) >= 6


def test_the_first_example_is_not_the_longest_document():
    records = topic_corpus(4, topics=2, words=4)
    everything = " ".join(f"t0w{word}" for word in range(12))
    cluster([record["text"] for record in records] + [everything], 2)
    assert (everything,) not in sql("t.db", "SELECT Example FROM ClusterSummary")


def test_a_corpus_without_text_is_named_by_its_words_or_their_numbers():
    sql(
        "t.db",
        """EXEC Init;
           INSERT INTO DocWord VALUES (1, 1, 2), (1, 2, 1), (2, 1, 1), (2, 2, 2), (2, 5, 1),
                                      (3, 3, 1), (4, 3, 2), (4, 4, 1);
           INSERT INTO WordText (Word, Text) VALUES (1, 'cat'), (2, 'the'), (5, 'dog');
           EXEC EM @k = 2""",
    )
    assert {name for (name,) in sql("t.db", "SELECT Name FROM ClusterSummary")} == {"cat, dog", "3, 4"}
