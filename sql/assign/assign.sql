-- Adds to a run the documents that have come or changed since it was made, with no refit, and
-- proposes the new topics among them. Returns the run's number.
CREATE PROCEDURE Assign
    @run     any = NULL,
    @propose bit = 1
AS
BEGIN
    EXEC Corpus_Refresh;
    EXEC Run_Find @run OUTPUT;
    DECLARE @corpus text = (SELECT Corpus FROM ClusterRun WHERE Run = @run);
    EXEC Assign_Select @run, @corpus;

    DECLARE @count int = (SELECT count(*) FROM docword_selected);
    IF (@count = 0)
    BEGIN
        PRINT printf('Run %d has no new document to take. Import adds documents to its corpus, %s.', @run, @corpus);
        RETURN @run;
    END

    DELETE FROM docword_member WHERE Run = @run AND Doc IN docword_selected;
    EXEC Assign_Place @run, @corpus;
    EXEC Run_HoldPins @run;
    DELETE FROM docword_score WHERE Run = @run;
    INSERT OR IGNORE INTO docword_recent (Run, Doc) SELECT @run, Doc FROM docword_selected;

    DECLARE @unknown int, @declined int, @unplaced int;
    SET @unknown, @declined, @unplaced =
        SELECT sum(Status IN ('blank', 'no known words')), sum(Status = 'non-answer'), sum(Status = 'unplaced')
        FROM docword_member WHERE Run = @run AND Doc IN docword_selected;
    PRINT printf('Added %d %s to run %d', @count, iif(@count = 1, 'document', 'documents'), @run)
          || iif(@unknown, printf(', %d of them with no known word and so no cluster.', @unknown), '.')
          || iif(@declined, printf(' Non-answers: %d.', @declined), '')
          || iif(@unplaced, printf(' Unplaced: %d.', @unplaced), '');
    IF (@propose)
        EXEC Assign_Propose @run, @corpus;
    RETURN @run;
END

-- Selects the documents that a run lacks and would have chosen, and those of its own that were edited.
CREATE PROCEDURE Assign_Select
    @run    int,
    @corpus text
AS
BEGIN
    DECLARE @selection text = (SELECT Selection FROM ClusterRun WHERE Run = @run);
    DECLARE @within int = json_extract(@selection, '$.within');
    EXEC Run_ClearSelection;

    -- An old document that the source no longer has was left out on purpose.
    INSERT INTO docword_selected
    SELECT Doc FROM DocText d
    WHERE Corpus = @corpus AND NOT EXISTS (SELECT 1 FROM docword_member m WHERE m.Run = @run AND m.Doc = d.Doc)
      AND (Doc > coalesce(json_extract(@selection, '$.last_doc'), 0) OR NOT json_extract(@selection, '$.latest_import')
           OR EXISTS (SELECT 1 FROM docword_source_row s WHERE s.Corpus = @corpus AND s.Doc = d.Doc));

    IF (@within IS NOT NULL)
        PRINT printf('Run %d takes its new documents from run %d', @run, @within)
              || iif(@within IN (SELECT Run FROM ClusterRun), ', so assign to that first.',
                     ', which has been dropped.');
    EXEC Run_Narrow @corpus, @within, json_extract(@selection, '$.clusters'), json_extract(@selection, '$.search'),
                    json_extract(@selection, '$.where');
    INSERT INTO docword_selected SELECT Doc FROM docword_member WHERE Run = @run AND Status = 'edited';
END

-- Places the selected documents with a run's model, a batch at a time, so that memory stays bounded.
-- Where the user has had a say, the model is first anchored to that, so that predictions agree with it.
CREATE PROCEDURE Assign_Place
    @run    int,
    @corpus text
AS
BEGIN
    DECLARE @model object, @numbering object, @docs object;
    DECLARE @total int = (SELECT count(*) FROM docword_selected), @done int = 0;
    DECLARE @is_edited bit = EXISTS (SELECT 1 FROM ClusterRun WHERE Run = @run AND Kind = 'edit')
                             OR EXISTS (SELECT 1 FROM docword_pin WHERE Run = @run);
    EXEC Run_Load @run, @model OUTPUT, @numbering OUTPUT;

    EXEC Run_ClearBatch;
    WHILE (1)
    BEGIN
        PROGRESS 'Assigning', @done, @total;
        EXEC Run_NextBatch @model, @corpus, @docs OUTPUT;
        IF (NOT is_object(@docs)) BREAK;
        IF (@is_edited)
            EXEC Edit_Anchor @run, @docs, @model OUTPUT;
        EXEC Run_StoreMembers @run, @docs, model_assign(@model, @docs, model_place(@model, @docs), @numbering);
        SET @done = @done + (SELECT count(*) FROM docword_batch);
    END

    IF (@is_edited)
        EXEC Run_StoreModel @run, @model;
    EXEC Answers_AddUnclustered @run, 'no known words';
    EXEC Answers_MarkUnplaced @run;
END

-- Lists the new topics that Assign has seen in a run.
CREATE PROCEDURE Proposals
    @run any = NULL
READ ONLY
AS
BEGIN
    EXEC Run_Find @run OUTPUT;
    SELECT Proposal, Size, Keywords, Evidence, Example FROM RunClusterProposal WHERE Run = @run ORDER BY Proposal;
END
