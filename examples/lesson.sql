-- Eight documents on four words, for the worked examples in docs/pam.md and docs/thesis-em.md.
-- Each word is in four documents, so every IDF is ln 2, and cosines are those of the counts.
--
--     docword sql lesson.db < examples/lesson.sql
EXEC Init;

INSERT INTO WordText (Word, Text) VALUES (1, 'cat'), (2, 'dog'), (3, 'stock'), (4, 'bond');

INSERT INTO DocWord (Doc, Word, Weight) VALUES
    (1, 1, 4), (1, 2, 3),
    (2, 1, 3), (2, 2, 4),
    (3, 1, 2),
    (4, 1, 4), (4, 2, 2), (4, 3, 2), (4, 4, 1),
               (5, 2, 4),            (5, 4, 3),
                          (6, 3, 4), (6, 4, 3),
                          (7, 3, 3), (7, 4, 4),
                          (8, 3, 2);

INSERT INTO DocText (Doc, Label) VALUES
    (1, 'pets'), (2, 'pets'), (3, 'pets'), (4, 'pets'), (5, 'money'), (6, 'money'), (7, 'money'), (8, 'money');
