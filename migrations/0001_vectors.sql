-- Embeddings and non-answers --------------------------------------------------------------------

CREATE TABLE docword_embedding (
    Doc      INTEGER NOT NULL,
    Embedder TEXT NOT NULL,     -- a model's NAME#CHECKSUM, or column:NAME
    Digest   INTEGER NOT NULL,  -- a hash of the text, by which copies share the work
    Vector   BLOB NOT NULL,     -- little-endian float32, at unit length
    UNIQUE (Doc, Embedder)
);
CREATE INDEX docword_embedding_by_text ON docword_embedding (Digest);

CREATE TRIGGER docword_unplace_embedding INSTEAD OF INSERT ON docword_unplace
BEGIN
    DELETE FROM docword_embedding WHERE Doc = new.Doc;
END;

-- Whole texts that get no cluster. Letter case, spaces and punctuation do not count. A row with no
-- corpus applies to every corpus.
CREATE TABLE docword_non_answer (
    Corpus TEXT,
    Text   TEXT NOT NULL,
    UNIQUE (Corpus, Text) ON CONFLICT IGNORE
);
INSERT INTO docword_non_answer (Text) VALUES
    ('N/A'), ('not applicable'), ('does not apply'), ('none'), ('nil'), ('null'), ('no'), ('nope'), ('not really'),
    ('nothing'), ('nothing else'), ('nothing really'), ('nothing to add'), ('nothing to say'), ('nothing yet'),
    ('nothing so far'), ('nothing comes to mind'), ('none so far'), ('none yet'), ('not yet'), ('not at this time'),
    ('no comment'), ('no comments'), ('no answer'), ('no response'), ('no opinion'), ('no idea'), ('no clue'),
    ('no thanks'), ('not sure'), ('not sure yet'), ('I''m not sure'), ('I am not sure'), ('unsure'),
    ('not certain'), ('no idea yet'), ('no thoughts'), ('none, thank you'), ('no, thank you'), ('idk'), ('dunno'),
    ('don''t know'), ('don''t know yet'), ('I don''t know'), ('do not know'), ('I do not know'), ('can''t say'),
    ('prefer not to say'), ('see above'), ('same as above'), ('-'), ('--'), ('.'), ('?'), ('??'), ('...'),
    ('keine Ahnung'), ('weiß nicht'), ('keine Angabe'), ('nichts'), ('je ne sais pas'), ('rien'),
    ('no sé'), ('no lo sé'), ('nada'), ('ninguno'), ('sin comentarios'), ('não sei'), ('не знаю');

-- docword_predict caches the list.
CREATE TRIGGER docword_non_answer_added AFTER INSERT ON docword_non_answer
BEGIN
    UPDATE docword_state SET Stamp = random();
END;

CREATE TRIGGER docword_non_answer_changed AFTER UPDATE ON docword_non_answer
BEGIN
    UPDATE docword_state SET Stamp = random();
END;

CREATE TRIGGER docword_non_answer_deleted AFTER DELETE ON docword_non_answer
BEGIN
    UPDATE docword_state SET Stamp = random();
END;

CREATE INDEX docword_member_unplaced ON docword_member (Run, Cluster) WHERE Status = 'unplaced';
