-- Checks that PAM's steps have run as far as @step, and names the first that has not.
CREATE PROCEDURE thesis.Require_PAM
    @step text
AS
BEGIN
    IF (NOT EXISTS (SELECT 1 FROM PAM_DocSel))
        THROW 'PAM_DocSel is empty: run thesis.Prepare first';
    IF (@step = 'Prepare' AND NOT EXISTS (SELECT 1 FROM PAM_DocWord))
        THROW 'PAM_DocWord is empty: run thesis.Prepare first';
    IF (@step = 'Prepare') RETURN;

    IF (EXISTS (SELECT 1 FROM PAM_DocSel WHERE NOT EXISTS (SELECT 1 FROM PAM_DissMat WHERE Doc1 = Doc AND Doc2 = Doc)))
        THROW 'PAM_DissMat lacks documents of PAM_DocSel: run PAM_MakeDissMatrix first';
    IF (@step = 'PAM_MakeDissMatrix') RETURN;

    IF (NOT EXISTS (SELECT 1 FROM PAM_Medoids))
        THROW 'PAM_Medoids is empty: run PAM_BUILD first';
    IF (EXISTS (SELECT 1 FROM PAM_Medoids WHERE Medoid NOT IN (SELECT Doc FROM PAM_DocSel)))
        THROW 'PAM_Medoids holds a document that is not in PAM_DocSel: delete it, or run PAM_BUILD';
    IF (@step = 'PAM_BUILD') RETURN;

    IF (EXISTS (SELECT 1 FROM PAM_DocSel
                WHERE Medoid IS NULL OR Medoid NOT IN PAM_Medoids OR (Doc IN PAM_Medoids AND Medoid <> Doc)))
        THROW 'PAM_DocSel.Medoid does not follow PAM_Medoids: run PAM_SetFirstMedoid first';
    IF (@step = 'PAM_SetFirstMedoid') RETURN;

    IF ((SELECT count(*) FROM PAM_Medoids) > 1 AND EXISTS (SELECT 1 FROM PAM_DocSel WHERE Diss2 IS NULL))
        THROW 'PAM_DocSel.Diss2 is not set: run PAM_SetSecondMedoid first';
END

-- Checks that EM's steps have run as far as @step, and names the first that has not.
CREATE PROCEDURE thesis.Require_EM
    @step text
AS
BEGIN
    IF (NOT EXISTS (SELECT 1 FROM EM_DocWord))
        THROW 'EM_DocWord is empty: run thesis.Prepare first';
    IF (@step = 'Prepare') RETURN;

    IF (NOT EXISTS (SELECT 1 FROM EM_DocSel))
        THROW 'EM_DocSel is empty: run EM_InitRandom first';
    IF (EXISTS (SELECT 1 FROM EM_DocSel WHERE Cluster < 1 OR Cluster NOT IN (SELECT Cluster FROM EM_Cluster)))
        THROW 'EM_DocSel holds a cluster that EM_Cluster lacks: add it there, from 1 up, or run EM_InitRandom';
    IF (@step = 'EM_InitRandom') RETURN;

    IF (EXISTS (SELECT 1 FROM EM_Cluster c WHERE NOT EXISTS (SELECT 1 FROM EM_WordCluster WHERE Cluster = c.Cluster)))
        THROW 'EM_WordCluster lacks clusters of EM_Cluster: run EM_SetWords first';
    IF (@step = 'EM_SetWords') RETURN;

    IF (EXISTS (SELECT 1 FROM EM_params WHERE Zi IS NULL))
        THROW 'the parameters Pcj and Pwtcj are not set: run EM_MStep first';
END

-- Checks that @n documents can fill @k clusters.
CREATE PROCEDURE thesis.Require_K
    @k int,
    @n int
AS
BEGIN
    IF (coalesce(@k, 0) NOT BETWEEN 1 AND @n)
        THROW printf('k = %s cannot be met: k must be from 1 to %d, the number of documents', quote(@k), @n);
END
