"""Edits, scatter/gather, steering and refits."""

import json
import random

import pytest
from support import error, labelled_partition, partition, rows, run, sql, topic_corpus, value, write_csv

DB = "docs.db"
METHODS = ["em", "kmeans", "pam", "cdc"]


def cluster(records, *options):
    return run("cluster", write_csv("docs.csv", records), *options)


def clusters():
    return dict(sql(DB, "SELECT Name, Cluster FROM DocCluster"))


def names():
    return dict(sql(DB, "SELECT Cluster, Name FROM ClusterSummary"))


def predicted(text):
    return rows("predict", DB, text)[0]["Cluster"]


def words(topic):
    return " ".join(f"t{topic}w{word}" for word in range(6))


def check_run():
    """What must hold of the current run, whatever was done to it."""
    problems = sql(
        DB,
        """SELECT 'prediction', d.Name FROM DocCluster d LEFT JOIN docword_predict(d.Text) p ON p.Rank = 1
           WHERE d.Status IS NOT 'edited' AND d.Name NOT IN ('copy', 'blank')
             AND (p.Cluster IS NOT d.Cluster OR abs(p.Score - d.Score) > 1e-5)
           UNION ALL SELECT 'second', Name FROM DocCluster
           WHERE SecondCluster = Cluster OR SecondCluster NOT IN (SELECT Cluster FROM ClusterSummary)
           UNION ALL SELECT 'size', Cluster FROM ClusterSummary s
           WHERE Name IS NULL OR Size = 0 OR Size <> (SELECT count(*) FROM DocCluster d WHERE d.Cluster = s.Cluster)
           UNION ALL SELECT 'k', K FROM ClusterRun WHERE Run = (SELECT CurrentRun FROM docword_state)
           AND (K <> (SELECT count(*) FROM ClusterSummary) OR 2 * K - 1 <> (SELECT count(*) FROM ClusterTree))""",
    )
    assert problems == []


@pytest.fixture
def four():
    records = topic_corpus(0, topics=4)
    cluster(records, "-k", 4, "--name", "main")
    assert partition(DB) == labelled_partition(records)
    return records


def test_an_edit_is_a_child_run_that_keeps_the_name_and_can_be_undone(four):
    before = names()
    assert value(DB, "EXEC Rename 2, 'It''s <mine>'") == 2
    assert names() == {**before, 2: "It's <mine>"}
    assert [(r["Run"], r["Name"], r["Parent"], r["Current"]) for r in rows("runs", DB)] == [
        (1, None, None, 0),
        (2, "main", 1, 1),
    ]
    assert len(rows("show", DB, "it's <mine>")) == 20
    run("undo", DB)
    assert names() == before
    assert sql(DB, "SELECT Run, Name FROM ClusterRun") == [(1, "main")]
    assert "nothing to undo" in error("undo", DB)


@pytest.mark.parametrize(
    "call", ["'1,3'", "'[3, 1]'", "3, 1", "@cluster = 3, @into = 1", "@clusters = ' 1 , 3', @run = 'main'", "'a, b', 1"]
)
def test_forms_of_merge(four, call):
    before = clusters()
    sql(DB, f"EXEC Rename 3, 'a, b'; EXEC Merge {call}")
    assert clusters() == {name: 1 if number == 3 else number for name, number in before.items()}


def test_split_undoes_a_merge_and_never_reuses_a_number(four):
    run("merge", DB, 3, 4)
    run("split", DB, 3)
    assert partition(DB) == labelled_partition(four)
    assert set(names()) == {1, 2, 3, 5}
    assert [predicted(words(topic)) for topic in range(4)] == [clusters()[f"{topic}-0"] for topic in range(4)]
    check_run()


@pytest.mark.parametrize("method", METHODS)
def test_texts_like_the_moved_documents_follow_them(method):
    refunds = [{"id": f"r{i}", "label": "", "text": f"refund money back t0w{i}"} for i in range(4)]
    cluster(topic_corpus(0) + refunds, "-k", 3, "--method", method)
    before = clusters()
    run("move", DB, "r0", "r1", "r2", "r3", "--name", "Refunds")
    new = clusters()["r0"]
    assert names()[new] == "Refunds" and new not in before.values()
    assert clusters() == {**before, **{r["id"]: new for r in refunds}}
    assert predicted("refund my money") == new
    assert predicted(words(0)) == before["0-0"]


def test_a_pin_moves_one_of_two_copies_and_a_document_with_no_words():
    records = topic_corpus(0)
    cluster([*records, {**records[0], "id": "copy"}, {"id": "blank", "label": "", "text": ""}], "-k", 3)
    before = clusters()
    sql(DB, f"""EXEC Move '["copy", "blank"]', {before["1-0"]}""")
    assert clusters() == {**before, "copy": before["1-0"], "blank": before["1-0"]}
    check_run()


def test_a_pinned_document_that_is_edited_is_predicted_where_it_is_pinned(four):
    target = clusters()["1-0"]
    run("move", DB, "0-0", "--to", target)
    sql(DB, f"UPDATE DocText SET Text = '{words(2)}' WHERE Name = '0-0'; EXEC Assign")
    assert clusters()["0-0"] == predicted(words(2)) == target
    check_run()


@pytest.mark.parametrize("seed, method", list(enumerate(METHODS)))
def test_random_edits_change_only_what_they_name_and_survive_a_refit(seed, method):
    generator, records = random.Random(seed), topic_corpus(seed, topics=5, size=22, noise=0.4)
    generator.shuffle(records)
    cluster(records[:100], "-k", 5, "--method", method, "--name", "main")
    used, pins = set(names()), {}
    for edit in generator.sample(["merge", "split", "move", "new"] * 2, 8):
        before = clusters()
        a, b = generator.sample(sorted(set(before.values())), 2)
        docs = generator.sample(sorted(before), 3)
        if edit == "split":
            a = max(set(before.values()), key=list(before.values()).count)
        run(*{"merge": ["merge", DB, a, "--into", b], "split": ["split", DB, a], "move": ["move", DB, *docs, "--to", a],
              "new": ["move", DB, *docs]}[edit])  # fmt: skip
        after = clusters()
        touched = docs if edit in ("move", "new") else [name for name in before if before[name] == a]
        assert {name for name in before if before[name] != after[name]} <= set(touched)
        assert not (set(after.values()) - set(before.values())) & used
        used |= set(after.values())
        pins = {name: after[name] for name in [*pins, *(docs if edit in ("move", "new") else [])]}
        check_run()
    cluster(records, "-k", 5, "--method", method, "--name", "main")
    assert pins.items() <= clusters().items()
    check_run()


@pytest.mark.parametrize(
    "script, message",
    [
        ("Rename 9, 'x'", "no cluster 9. Its clusters are 1, 2, 3, 4"),
        ("Rename 1, ' '", "cannot be empty"),
        ("Rename 1, 'x', 'other'", "no run other"),
        ("Move 'nobody', 1", "no document with the id nobody"),
        ("Move @cluster = 1", "say which documents"),
        ("Move '[]', 1", "is empty"),
        ("Move @proposal = 1", "no proposal 1"),
        ("Merge 1, 1", "two different clusters"),
        ("Merge '1,x'", "no cluster x"),
        ("Split 1, 1", "fewer than 2"),
        ("Split 1, 21", "k = 21"),
        ("DropRun NULL", "say which run"),
        ("EM @clusters = 1, @name = 'main'", "cannot take its name"),
        ("EM @name = '2'", "cannot be all digits"),
        ("NameRun ' 007'", "cannot be all digits"),
        ("EM @name = 'main', @where = 'Doc <= 20'", "3 of its 4 clusters would get few documents"),
        ("EM @keep = 1", "needs a --name"),
        ("EM @topics = 'Nothing: zzzz'", "'Nothing'"),
        ("PAM @classic = 1, @use_labels = 1", "cannot be steered"),
        ("CDC @classic = 1, @topics = 'One: t1w1'", "cannot be steered"),
        ("EM @k = 2, @use_labels = 1", "fewer than the 4 topics"),
    ],
)
def test_a_bad_call_says_why_and_writes_nothing(four, script, message):
    assert message in error("sql", DB, f"EXEC {script}")
    assert sql(DB, "SELECT Run, Name FROM ClusterRun") == [(1, "main")]


def test_an_id_from_another_column_gets_a_hint():
    cluster([{"key": f"T-{i}", "text": r["text"]} for i, r in enumerate(topic_corpus(0))], "-k", 3)
    assert """--where "key = 'T-7'\"""" in error("move", DB, "T-7", "--to", 1)


def test_dropping_every_run_leaves_no_rows(four):
    sql(DB, "EXEC Move '0-0', 2; EXEC Split 1; EXEC EM @name = 'main'; EXEC UseRun 2")
    for number in (2, 4, 1, 3):
        run("drop-run", DB, number)
    tables = sql(DB, """SELECT m.name FROM sqlite_master m, pragma_table_info(m.name) c
                        WHERE m.type = 'table' AND c.name IN ('Run', 'Model')""")  # fmt: skip
    assert value(DB, "SELECT " + " + ".join(f"(SELECT count(*) FROM {name})" for (name,) in tables)) == 0
    assert "no run yet" in error("show", DB)


@pytest.mark.parametrize(
    "options",
    [["--clusters", "{a},{b}"], ["--where", "Cluster IN ({a}, {b})"], ["--within", "main", "--clusters", "[{a}, {b}]"],
     ["--where", "ClusterName = 'A' OR Label = 'topic 1'"]],
)  # fmt: skip
def test_scatter_gather_records_its_parent_and_leaves_the_name(four, options):
    a, b = clusters()["0-0"], clusters()["1-0"]
    run("rename", DB, a, "A")
    run("cluster", DB, "-k", 2, *[option.format(a=a, b=b) for option in options])
    assert partition(DB) == labelled_partition(four[:40])
    assert sql(DB, "SELECT Name, Kind, Parent FROM ClusterRun WHERE Run > 1") == [
        ("main", "edit", 1),
        (None, "within", 2),
    ]


def test_clustering_a_search(four):
    run("cluster", DB, "-k", 2, "--search", "t0w1 t3w1")
    found = {r["id"] for r in four if {"t0w1", "t3w1"} & set(r["text"].split())}
    assert found <= set(clusters()) and {name[0] for name in clusters()} == {"0", "3"}


def test_the_tree_joins_the_most_alike_first():
    texts = ["cat dog pet"] * 4 + ["cat dog vet"] * 3 + ["stock bond"] * 2
    cluster(texts, "-k", 3)
    assert sql(DB, "SELECT Node, Parent, Clusters, Size FROM ClusterTree ORDER BY Node") == [
        (-2, None, "3,1,2", 9), (-1, -2, "1,2", 7), (1, -1, "1", 4), (2, -1, "2", 3), (3, -2, "3", 2),
    ]  # fmt: skip
    assert value(DB, "SELECT Distance FROM ClusterTree WHERE Node = -2") == 1
    assert [r["Cluster"] for r in rows("show", DB, "--tree")] == [None, None, 1, 2, 3]


@pytest.mark.parametrize("method", METHODS)
def test_seed_words_choose_between_two_ways_to_cluster(method):
    generator = random.Random(0)
    groups = [["red ruby rose", "blue navy azure"], ["cat kitten feline", "dog puppy canine"]]
    pairs = [(groups[0][i % 2], groups[1][i // 2 % 2]) for i in range(80)]
    texts = [" ".join(word for group in pair for word in generator.sample(group.split(), 2)) for pair in pairs]
    for topics, side in [(["A: red", "B: blue"], lambda i: i % 2), (["A: cats", "B: dogs"], lambda i: i // 2 % 2)]:
        cluster(texts, "-k", 2, "--method", method, "--topic", topics[0], "--topic", topics[1])
        assert dict(sql(DB, "SELECT Name, ClusterName FROM DocCluster")) == {str(i): "AB"[side(i)] for i in range(80)}


def test_labels_steer_only_when_asked():
    records = topic_corpus(2, noise=0.2)
    few = [{**r, "label": r["label"] if int(r["id"][2:]) < 3 else ""} for r in records]
    cluster(few, "-k", 3)
    assert not any(name.startswith("topic") for name in names().values())
    cluster(few, "--use-labels")
    assert dict(sql(DB, "SELECT Name, ClusterName FROM DocCluster")) == {r["id"]: r["label"] for r in records}
    assert value(DB, "SELECT sum(Pinned) FROM DocCluster") == 9


def test_seed_words_as_json_hold_through_refits(four):
    call = "EXEC EM @k = 4, @name = 'main', @topics = '" + json.dumps({"Two": ["t2w1", "t2w2"]}) + "'"
    sql(DB, f"{call}, @fresh = 1; {call}; {call}")
    assert partition(DB) == labelled_partition(four) and names()[clusters()["2-0"]] == "Two"


@pytest.mark.parametrize("method", METHODS)
def test_a_refit_keeps_numbers_names_merges_and_pins(method):
    records = topic_corpus(3, topics=4, size=24)
    options = ["-k", 4, "--method", method, "--name", "main"]
    cluster([r for r in records if r["id"] not in ("3-20", "3-21", "3-22", "2-20")], *options)
    first = clusters()
    sql(DB, f"""EXEC Merge {first["0-0"]}, {first["1-0"]}; EXEC Rename {first["2-0"]}, 'Mine';
                EXEC Move '2-1', {first["3-0"]}; EXEC Move '3-1', @name = 'Odd'""")  # fmt: skip
    before, named = clusters(), names()
    for _ in range(2):
        cluster(records, *options)
        assert before.items() <= clusters().items() and names() == named
    check_run()
    cluster(records, *options, "--fresh")
    assert partition(DB) == labelled_partition(records) and set(names()) == {1, 2, 3, 4}


def test_a_refit_keeps_a_split_under_the_same_k():
    records = topic_corpus(4, topics=4)
    cluster(records, "-k", 3, "--name", "main")
    run("split", DB, 1)
    before = clusters()
    for _ in range(2):
        cluster(records, "-k", 3, "--name", "main")
        assert clusters() == before and len(names()) == 4


def test_a_refit_adds_a_new_topic_and_lists_a_lost_one():
    records = topic_corpus(5, topics=5)
    cluster(records[:80], "-k", 4, "--name", "main")
    before = clusters()
    notes = cluster(records[20:], "--name", "main").stderr
    assert partition(DB) == labelled_partition(records[20:])
    assert all(clusters()[r["id"]] == before[r["id"]] for r in records[20:80])
    assert set(sql(DB, "SELECT Cluster, Change FROM ClusterChange")) == {(before["0-0"], "retired"), (5, "added")}
    assert "could not be carried over" in notes and "lacks 20 of its documents" in notes


def test_pins_wait_for_documents_that_a_run_leaves_out(four):
    run("move", DB, "0-0", "--name", "Odd")
    assert "wait for them" in run("cluster", DB, "--name", "main", "--where", "Name <> '0-0'").stderr
    run("cluster", DB, "--name", "main")
    assert clusters()["0-0"] == 5 and names()[5] == "Odd"


def test_a_refit_of_another_corpus_matches_by_id_or_by_words(four):
    run("move", DB, "0-0", "--to", clusters()["1-0"])
    before = clusters()
    run(
        "cluster",
        write_csv("longer.csv", [{**r, "text": r["text"] + " hello"} for r in four]),
        "--db",
        DB,
        "--name",
        "main",
    )
    assert clusters() == before
    strangers = [{**r, "id": "new " + r["id"]} for r in topic_corpus(9, topics=4)]
    run("cluster", write_csv("other.csv", strangers), "--db", DB, "--name", "main")
    assert all(clusters()[f"new {topic}-5"] == before[f"{topic}-5"] for topic in range(4))


@pytest.mark.parametrize("options", [["--method", method] for method in METHODS] + [["--thesis", "-k", 2]])
def test_a_few_documents_cannot_replace_a_named_run(four, options):
    run("rename", DB, 1, "Mine")
    more = write_csv("more.csv", [words(0), words(1)])
    assert "import them with --corpus 'docs'" in error("cluster", more, "--db", DB, "--name", "main", *options)
    assert sql(DB, "SELECT Run, Name FROM ClusterRun") == [(1, None), (2, "main")]
    assert value(DB, "SELECT count(*) FROM DocText") == 80
    run("cluster", more, "--db", DB, "--name", "main", "--fresh", *options)


def test_a_truncated_source_drops_no_document_of_a_named_run(four):
    assert "cannot be continued" in error("cluster", write_csv("docs.csv", four[::10]), "--name", "main", "--replace")
    assert len(clusters()) == 80


def test_documents_on_other_subjects_cannot_replace_a_named_run(four):
    strangers = [f"{r['text'].replace('t', 'x')} {r['text'].split()[0]}" for r in four]
    assert "few words in common" in error("cluster", write_csv("other.csv", strangers), "--db", DB, "--name", "main")


def test_blank_answers_to_another_question_are_not_a_runs_documents(four):
    answers = [{**r, "text": "" if i % 4 else r["text"].replace("t", "x")} for i, r in enumerate(four)]
    assert "cannot be continued" in error("cluster", write_csv("q2.csv", answers), "--db", DB, "--name", "main")


def test_a_refit_tells_of_a_label_that_a_pin_overrules():
    options = ["--use-labels", "--name", "main"]
    cluster(topic_corpus(0), *options)
    run("merge", DB, "topic 1", "topic 2")
    assert "Earlier pins" not in run("cluster", DB, *options).stderr
    sql(DB, "UPDATE DocText SET Label = 'topic 0' WHERE Name = '1-0'")
    assert "another label (1, such as 1-0)" in run("cluster", DB, *options).stderr


@pytest.mark.parametrize("method", METHODS)
def test_a_k_that_was_chosen_on_a_few_documents_is_chosen_again(method):
    records, options = topic_corpus(0, topics=4), ["--name", "main", "--method", method]
    for step in (40, 27):
        cluster(records[::step], *options)
    assert "chosen again" in cluster(records, *options).stderr
    refitted = partition(DB)
    cluster(records, *options, "--fresh")
    assert len(refitted) >= 4 and refitted == partition(DB)


@pytest.mark.parametrize("script", ["EM @k = 2, @name = 'main'", "EM @name = 'main'; EXEC Merge '1,2,3'"])
def test_a_k_that_the_user_settled_outlasts_growth(script):
    records = topic_corpus(0, topics=4)
    run("import", DB, write_csv("docs.csv", records[::3]))
    sql(DB, f"EXEC {script}; EXEC EM @name = 'main'")
    assert "chosen again" not in cluster(records, "--name", "main").stderr and len(names()) == 2


def test_a_pin_follows_an_id_to_another_corpus_only_if_it_is_the_same_document(four):
    run("move", DB, "0-0", "--name", "Odd")
    run("cluster", write_csv("week2.csv", topic_corpus(9, topics=4)), "--db", DB, "--name", "main")
    assert value(DB, "SELECT sum(Pinned) FROM DocCluster") == 0
    reworded = [{**four[0], "text": words(0)}, *four[1:]]
    run("cluster", write_csv("week3.csv", reworded), "--db", DB, "--name", "main")
    assert sql(DB, "SELECT Name, ClusterName FROM DocCluster WHERE Pinned") == [("0-0", "Odd")]


def test_a_refit_names_the_options_that_it_lacks():
    cluster(topic_corpus(0), "-k", 3, "--name", "main", "--method", "pam", "--where", "Doc > 5")
    assert "Run 1 had --where 'Doc > 5' --method pam," in run("cluster", DB, "--name", "main").stderr
    assert "inherit" not in run("cluster", DB, "--name", "main").stderr


@pytest.mark.parametrize("edit", [["merge", DB, 1, 2], ["split", DB, 1], ["move", DB, "1-0", "--to", 1]])
def test_an_edit_never_retires_a_cluster_that_waits_for_assign(four, edit):
    run("move", DB, "0-0", "--name", "Odd")
    sql(DB, "UPDATE DocText SET Text = Text || ' please' WHERE Name = '0-0'")
    assert "cluster 5 would be lost" in error(*edit)
    run("assign", DB)
    run(*edit)
    assert names()[clusters()["0-0"]] == "Odd"


def test_a_move_finds_a_name_in_any_letter_case(four):
    sql(DB, "EXEC Move '0-0', @name = 'Odd'; EXEC Move '0-1', @name = 'odd'")
    assert clusters()["0-0"] == clusters()["0-1"] == 5


def test_undo_refuses_an_edit_that_a_later_one_keeps(four):
    sql(DB, "EXEC Rename 1, 'A'; EXEC Rename 2, 'B'; EXEC UseRun 2")
    assert "run 3 builds on run 2" in error("undo", DB)


def test_digits_always_mean_a_runs_number(four):
    sql(DB, "EXEC EM @k = 2; UPDATE ClusterRun SET Name = '1' WHERE Run = 2")
    run("drop-run", DB, 1)
    assert sql(DB, "SELECT Run FROM ClusterRun") == [(2,)]


@pytest.mark.parametrize("command", [["cluster", "-k", 2], ["sweep"], ["classify"]])
def test_no_command_guesses_among_several_corpora(four, command):
    run("import", DB, write_csv("other.csv", four), "--corpus", "other")
    message = error(command[0], DB, *command[1:])
    assert "several corpora: docs, other" in message and "The current run is of docs" in message
    run(command[0], DB, *command[1:], "--corpus", "other")


def test_a_run_can_be_named_after_its_edits():
    records = topic_corpus(0)
    cluster(records, "-k", 3)
    run("rename", DB, 1, "Mine")
    assert "name-run" in cluster(records, "-k", 3).stderr
    run("name-run", DB, "main", "--run", 2)
    assert "already" in error("name-run", DB, "main")
    cluster(records, "--name", "main")
    assert names()[1] == "Mine"


def test_keep_prunes_only_the_runs_of_its_name(four):
    sql(
        DB, "EXEC EM @k = 2; EXEC Merge '3,4', @run = 'main'; EXEC EM @name = 'main'; EXEC EM @name = 'main', @keep = 1"
    )
    assert sql(DB, "SELECT Run, Name FROM ClusterRun") == [(2, None), (5, "main")]
    run("split", DB, 3)
    assert set(names()) == {1, 2, 3, 5}


def test_a_rename_keeps_the_measures_and_the_trees(four):
    sql(DB, "EXEC Evaluate; EXEC SpanningTree")
    before = sql(DB, "SELECT * FROM DocSilhouette ORDER BY Doc")
    run("rename", DB, 1, "Mine")
    assert len(before) == 80 and sql(DB, "SELECT * FROM DocSilhouette ORDER BY Doc") == before
    assert sql(DB, "SELECT count(*) FROM docword_spanning_tree GROUP BY Run") == [(76,), (76,)]


@pytest.mark.parametrize("edition", [[], ["--classic"]])
def test_a_cdc_refit_reports_the_names_that_stand(edition):
    records = topic_corpus(5, topics=5)
    cluster(records[:40], "-k", 2, "--method", "cdc", "--name", "main", *edition)
    notes = cluster(records, "-k", 5, "--method", "cdc", "--name", "main", *edition).stderr
    added = sql(DB, "SELECT Cluster, Name FROM ClusterChange WHERE Change = 'added'")
    assert added and set(added) <= names().items()
    assert all(f"Cluster {number} ({name}) is new" in notes for number, name in added)


class TestPastTheMemoryBudget:
    OPTIONS = ["-k", 3, "--memory", 1, "--name", "main"]
    RECORDS = topic_corpus(0, topics=3, size=2300, words=8, noise=0.4)

    def test_edits_work_on_a_sample_and_hold_for_every_document(self):
        cluster(self.RECORDS, *self.OPTIONS)
        before, moved = clusters(), [f"0-{i}" for i in range(10)]
        assert "sample of" in run("move", DB, *moved, "--name", "Odd").stderr
        assert clusters() == {**before, **dict.fromkeys(moved, 4)}
        run("merge", DB, 1, 2, 3)
        run("split", DB, 1, "-k", 3)
        assert set(names()) == {1, 4, 5, 6} and all(clusters()[name] == 4 for name in moved)
        assert value(DB, "SELECT min(Size) FROM ClusterSummary WHERE Cluster <> 4") > 2100
        assert value(DB, "SELECT count(Keywords) FROM ClusterSummary") == 4
        check_run()

    def test_labels_and_a_refits_report_cover_every_document(self):
        cluster(self.RECORDS, *self.OPTIONS, "--use-labels")
        assert value(DB, "SELECT sum(Pinned AND ClusterName = Label) FROM DocCluster") == 6900
        check_run()
        notes = cluster(self.RECORDS, *self.OPTIONS).stderr
        assert "6900 of 6900 documents keep" in notes and "lacks" not in notes and "wait for them" not in notes
