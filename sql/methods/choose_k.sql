-- Chooses the number of clusters for a method that was given none.
CREATE PROCEDURE Run_ChooseK
    @docs object,
    @seed int,
    @k    numeric OUTPUT
AS
BEGIN
    SET @k = CAST(min(max(2, round(sqrt(matrix_documents(@docs) / 3.0))), 20, matrix_distinct(@docs)) AS INTEGER);
    PRINT printf('Using k = %d: the square root of a third of the documents, and at most 20.', @k);
END
