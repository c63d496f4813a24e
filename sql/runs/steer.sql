-- Gives a fit its first memberships, and the documents to hold in place, where the user has
-- steered it. It leaves each NULL otherwise.
CREATE PROCEDURE Run_Steer
    @docs   object,
    @corpus text,
    @name   text,
    @k      numeric OUTPUT,
    @start  object OUTPUT,
    @fixed  object OUTPUT
AS
BEGIN
    SET @start, @fixed = NULL, NULL;
END
