# %% [markdown]
# # Support tickets, by topic
#
# Open this file as a notebook in VS Code or Jupytext, or run it with Python. It needs `docword` and `pandas`, and
# `tickets.csv` in the current folder.

# %%
import sqlite3

import docword
import pandas as pd

tickets = pd.read_csv("tickets.csv", index_col="id")

# %% [markdown]
# One line gives each ticket a topic. Leave out `k`, and docword chooses it.

# %%
tickets["topic"] = docword.cluster(tickets["text"], k=6).names
print(pd.crosstab(tickets["topic"], tickets["region"]))

# %% [markdown]
# The result also describes each cluster, and says how well each ticket fits. The lowest scores are the strays.
# `db` keeps the run, and `ids` names the tickets there.

# %%
result = docword.cluster(tickets["text"], k=6, db="tickets.db", ids=tickets.index)
print(pd.DataFrame(result.clusters).set_index("cluster"))
print(tickets.assign(score=result.scores).nsmallest(3, "score")[["text", "topic"]])

# %% [markdown]
# The database is plain SQLite, which any client reads.

# %%
connection = sqlite3.connect("tickets.db")
print(pd.read_sql("SELECT Cluster, Text, Weight FROM ClusterWord WHERE Rank = 1", connection))

# %% [markdown]
# With the extension, SQL also calls docword's procedures and functions. This cell needs a Python that can load
# SQLite extensions.

# %%
docword.load(connection)
connection.execute("SELECT docword('EXEC KMeans @k = ?1', ?)", [3])
print(pd.read_sql("SELECT Name, Size FROM ClusterSummary", connection))
