"""The names of the work that a change leaves for later. It is noted in the ledger, so a kill loses none."""

# Once all that has arrived is stored. By a period's key, or a forgotten memory's id:
ENFORCE_PERIOD = "enforce period"
ERASE_DRAWN = "erase what was drawn from it"
CUT_QUOTATIONS = "cut quotations"
# By session, by the id of a remedy, and by session again:
FIND_REMEDIES = "find remedies"
CHOOSE_FIX = "choose fix"
APPLY_RATING = "apply rating"
# By a memory's id:
COMPARE = "compare with its neighbours"
# With no key:
REVIEW = "review what is replaced"
ANNOUNCE = "announce"
COMPACT = "compact"
