-- The tokeniser's tables, beside StopWord. A row with no corpus applies to every corpus.

-- Words that count as one, such as "credit card".
CREATE TABLE docword_phrase (
    Corpus TEXT,
    Text   TEXT NOT NULL,
    UNIQUE (Corpus, Text) ON CONFLICT IGNORE
);

-- Text counts as Means.
CREATE TABLE docword_synonym (
    Corpus TEXT,
    Text   TEXT NOT NULL,
    Means  TEXT NOT NULL,
    UNIQUE (Corpus, Text) ON CONFLICT REPLACE
);

-- A dictionary of terms. Where a corpus has any, nothing else is counted.
CREATE TABLE docword_term (
    Corpus TEXT,
    Text   TEXT NOT NULL,
    UNIQUE (Corpus, Text) ON CONFLICT IGNORE
);

CREATE TABLE docword_language (
    Corpus    TEXT NOT NULL PRIMARY KEY,
    Language  TEXT NOT NULL,  -- whose stop words the corpus has been given
    Countdown INTEGER         -- how many more new texts call for detecting it again; NULL if the user chose it
) WITHOUT ROWID;
