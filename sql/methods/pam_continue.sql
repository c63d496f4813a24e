-- Finds medoids from given clusters: a refit's, or those that the user has steered. Swaps would undo
-- those, so it alternates: each cluster's most central document becomes its medoid, and each
-- document that is not held joins its nearest medoid.
CREATE PROCEDURE PAM_Continue
    @docs      object,
    @vectors   object,
    @members   object,
    @fixed     object,  -- documents that are held in their clusters, or NULL
    @partition object OUTPUT,
    @max_iter  int = 100
AS
BEGIN
    DECLARE @i int = 0, @previous object, @medoids object = pam_central(@docs, @vectors, @members);
    WHILE (@i < @max_iter)
    BEGIN
        SET @previous = @members;
        SET @members = members_holding(kmeans_assign(@vectors, medoid_centres(@vectors, @medoids)), @fixed);
        SET @medoids = pam_central(@docs, @vectors, @members);
        IF (members_moved(@members, @previous) = 0) BREAK;
        SET @i = @i + 1;
    END
    SET @partition = pam_partition_around(@docs, @vectors, @medoids);

    -- A saved run counts its components in the order of their medoids.
    UPDATE docword_start SET Part = m.Component
    FROM (SELECT Cluster, row_number() OVER (ORDER BY Position) - 1 AS Component
          FROM member_rows(@docs, @medoids) JOIN partition_rows(@docs, @partition) USING (Doc)
          WHERE Cluster IS NOT NULL AND Doc = Medoid) m
    WHERE docword_start.Part = m.Cluster;
END
