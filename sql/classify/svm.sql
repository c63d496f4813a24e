-- The default classifier: a linear SVM, which learns from the labelled documents alone, blended with
-- EM, which learns from the others too. EM helps where labels are few and topics of like size,
-- and hurts elsewhere, so the held-out documents decide its weight.
CREATE PROCEDURE Classify_Svm
    @docs      object,
    @labels    object,
    @held_out  object OUTPUT,  -- probabilities for the documents that were held out
    @scores    object OUTPUT,  -- and for those with no label
    @folds     int = 5,
    @em_weight float = NULL,   -- 0 leaves EM out
    LIKE Classify_Features,
    LIKE Classify_Margins
AS
BEGIN
    IF (@em_weight NOT BETWEEN 0 AND 1000)
        THROW '@em_weight must be from 0 to 1000';

    -- The last passes move margins a little and topics hardly at all, so a large corpus does without them.
    IF (@tolerance IS NULL AND matrix_documents(@docs) >= 2000)
        SET @tolerance = 0.15;

    DECLARE @features object, @em_data object;
    EXEC Classify_Features @docs, @features OUTPUT, *;
    -- A mixture gives each document one topic.
    IF (@em_weight IS NOT 0 AND NOT labels_several(@labels))
        SET @em_data = em_weights(@docs);

    DECLARE @fold int, @tested int, @split object;
    DECLARE @margins object, @shares object, @held_margins object, @held_shares object;
    WHILE (1)
    BEGIN
        EXEC Classify_NextFold @labels, @folds, @fold OUTPUT, @tested OUTPUT, @split OUTPUT;
        IF (NOT is_object(@split)) BREAK;
        EXEC Classify_Margins @features, @split, @margins OUTPUT, *;
        EXEC Classify_Shares @em_data, @split, @shares OUTPUT;
        SET @held_margins, @held_shares = scores_append(@held_margins, @margins), scores_append(@held_shares, @shares);
    END

    DECLARE @sharpness float = 4;
    IF (@tested > 0)
    BEGIN
        EXEC Classify_ChooseBlend @labels, @held_margins, @held_shares, @em_weight OUTPUT, @sharpness OUTPUT;
        SET @held_out = scores_blend(@held_margins, @held_shares, @em_weight);
        SET @held_out = scores_probabilities(@held_out, @labels, @sharpness);
    END
    SET @em_weight = coalesce(@em_weight, 0.4);
    IF (@em_weight = 0)
        SET @em_data = NULL;

    PROGRESS 'Classifying';
    SET @split = labels_split(@labels, NULL);
    EXEC Classify_Margins @features, @split, @margins OUTPUT, *;
    EXEC Classify_Shares @em_data, @split, @shares OUTPUT;
    SET @scores = scores_probabilities(scores_blend(@margins, @shares, @em_weight), @labels, @sharpness);
END

-- What the SVM sees: TF-IDF of the stems, and for short texts their phrases too. svm_features takes
-- any number of vectors, sparse or dense, each with a weight.
CREATE PROCEDURE Classify_Features
    @docs     object,
    @features object OUTPUT,
    @phrases  bit = NULL  -- by default, where the mean document has at most 50 words
AS
BEGIN
    DECLARE @phrase_features object;
    IF (coalesce(@phrases, (SELECT avg(Length) <= 50 FROM cdc_documents(@docs))))
        -- Only a text's start is read, so that one long document among short ones costs little.
        SET @phrase_features = phrase_features(@docs, (SELECT text_batch(Doc, substr(Text, 1, 1000))
                                                       FROM docword_selected CROSS JOIN DocText USING (Doc)));
    SET @features = svm_features(tf_idf(@docs), iif(is_object(@phrase_features), 0.6, 1), @phrase_features, 1,
                                 embedding_points(@docs), 1);
END

-- Trains an SVM for each topic by dual coordinate descent, and gives the asked documents' margins:
--     w minimises |w|² / 2 + C · Σ max(0, 1 − y w·x)², where y = ±1 says whether x has the topic
CREATE PROCEDURE Classify_Margins
    @features  object,
    @split     object,
    @margins   object OUTPUT,
    @cost      float = 1,    -- C
    @tolerance float = NULL  -- stop when the gradients are no larger than this
AS
BEGIN
    IF (@cost NOT BETWEEN 1e-6 AND 1e6)
        THROW '@cost must be from 0.000001 to 1000000';

    DECLARE @pass int = 0, @svm object = svm_new(@features, @split);
    WHILE (@pass < 50 AND svm_violation(@svm) > coalesce(@tolerance, 0.03) AND split_asked(@split) > 0)
        SET @svm, @pass = svm_pass(@svm, @cost), @pass + 1;
    SET @margins = svm_margins(@svm, @features, @split);
END

-- Runs EM with the taught documents held in their topics, and gives the asked documents' memberships.
CREATE PROCEDURE Classify_Shares
    @em_data object,  -- with NULL, the shares are NULL
    @split   object,
    @shares  object OUTPUT
AS
BEGIN
    SET @shares = NULL;
    IF (NOT is_object(@em_data))
        RETURN;

    DECLARE @taught object = split_members(@split);
    DECLARE @members object = @taught;
    EXEC EM_Iterate @em_data, @members OUTPUT, @fixed = @taught, @max_iter = 3;

    -- A last, softer step, so that a near miss counts for something.
    SET @members = em_e_step(@em_data, em_m_step(@em_data, @members, 5), @members, 15);
    SET @shares = member_topics(@split, @members);
END

-- Finds the weight of EM, and the sharpness of the probabilities, that best predict the held-out labels.
CREATE PROCEDURE Classify_ChooseBlend
    @labels    object,
    @margins   object,
    @shares    object,
    @em_weight float OUTPUT,  -- kept if it is given
    @sharpness float OUTPUT
AS
BEGIN
    SET @em_weight, @sharpness =
        WITH Weights (Weight) AS (VALUES (0), (0.1), (0.2), (0.4), (0.7), (1.2), (2)),
             Sharpnesses (Sharpness) AS (VALUES (1.5), (2), (2.7), (3.6), (4.8), (6.5), (9), (12))
        SELECT Weight, Sharpness
        FROM (SELECT DISTINCT coalesce(@em_weight, Weight * is_object(@shares)) AS Weight FROM Weights), Sharpnesses
        ORDER BY scores_loss(scores_probabilities(scores_blend(@margins, @shares, Weight), @labels, Sharpness),
                             @labels),
                 Weight, Sharpness
        LIMIT 1;
END
