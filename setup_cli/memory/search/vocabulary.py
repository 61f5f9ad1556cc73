"""English words that say little about a prompt's subject. A small store cannot tell which those are."""

STOP_WORDS = frozenset(
    """
    a about above after again all also am an and any anything are aren as at be because been before being below between
    both but by can cannot could couldn d did didn do does doesn doing don down during each else even ever every few for
    from further had hadn has hasn have haven having he hello her here hers hey hi him his how i if in into is isn it
    its itself just let ll m may maybe me might more most much must my myself no nor not now of off ok okay on once only
    or other our ours out over own please re really s same shall she should shouldn so some something still such sure t
    than thank thanks that the their theirs them then there these they this those through to too under until up us ve
    very was wasn we were weren what when where whether which while who whom whose why will with without won would
    wouldn yeah yes yet you your yours
    """.split()  # noqa: SIM905
)

EVERYDAY_WORDS = frozenset(
    """
    add added adding ahead always another answer answered answers app ask asked back bad best better bit broken bug bugs
    call called carry case change changed changes check class clean code come continue correct create created current
    day delete different done easier easy edit end error errors example explain fail failed failing fails file files
    find fine first fix fixed folder function functions get gets getting give go goes going good got great happen help
    figure sort
    helper helpers idea implement instead issue keep know last left like line lines list little long look looks made
    make makes many mean method missing module modules move name need needs never new next null object old one open page
    part point problem project put quick read refactor remember remind remove rename repo rest return returns right run
    running runs say says see seems set short show simple simplify small start stop summarize take tell test tests thing
    things think time today try two type undefined understand update updated use used user uses using value variable
    walk want way well work working works write wrong
    """.split()  # noqa: SIM905
)
