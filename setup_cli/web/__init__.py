"""The memory pages. `local` serves them for `memstore ui`, and a team's server for its members.

A page is a function from a `Visit` to a response. It reaches memory only through `visit.place`.
"""
