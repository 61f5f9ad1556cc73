"""English. Apostrophes are optional."""

from setup_cli.memory.statements.languages.language import NEW, OLD, PURPOSE, WHAT, AnyOf, Language, Marker

_HABIT = (
    r"(?:use|prefer|avoid|commit|push|force[- ]push|merge|rebase|squash|amend|deploy|publish|release|pin|write|indent"
    r"|format|lint|name|keep|put|follow|sign|tag|review|document|branch|mock)"
)
# Named one by one, because most words after "always" or "never" begin a complaint: "never got the email".
_VERB = (
    rf"(?:{_HABIT}|add|allow|annotate|answer|apologi[sz]e|apply|ask|assume|attempt|await|back|base|be|build|bump"
    r"|bypass|call"
    r"|cast|catch|change|check|choose|cite|clean|close|comment|compare|compile|confirm|consult|convert|copy|create"
    r"|declare|define|delete|depend|describe|disable|do|double[- ]check|drop|duplicate|edit|enable|end|ensure|escape"
    r"|execute|explain|export|expose|fall ?back|favou?r|finish|fix|forget|generate|give|go|guess|handle|hard[- ]?code"
    r"|ignore|import|include|inject|inline|install|introduce|invent|kill|leave|let|list|log|look|make|mark|mention"
    r"|modify|move|mutate|nest|open|overwrite|pass|place|plan|prefix|print|propose|provide|pull|quote|read|rebuild"
    r"|refactor|regenerate|rely|remove|rename|replace|reply|report|reset|respond|restart|reuse|revert|rewrite|run"
    r"|saniti[sz]e|save|say|search|send|set|share|show (?:me|us)|silence|skip|sort|speak|specify|split|stage|start"
    r"|stick|stop|store|suggest|summari[sz]e|support|suppress|swallow|talk|target|tell|test|touch|treat|trust|try"
    r"|type|update|upgrade|validate|verify|wait|warn|work|wrap)"
)
_DONT = r"(?:don'?t|do not)"
_MODAL = r"(?:should|must|shall|ought to|needs? to|ha(?:ve|s) to)"
_TOLD_TO = (
    rf"(?:(?:we|you) (?:really )?(?:{_MODAL}|want to|are to)|let'?s|i(?:'?d| would)? (?:want|like|need|expect)"
    r"(?: you| us)? to|(?:can|could|would|will) (?:you|we)(?: please)?|(?:make|be) sure (?:to|(?:that )?(?:you|we))"
    r"|try to|it(?:'?s| is) (?:very )?important (?:to|that (?:you|we)))"
)
_ALWAYS = r"(?:always|never(?:,? ever)?)"
# What running code does, or what just happens.
_NOT_CONDUCT = (
    r"(?!(?:return|raise|throw|block|yield|show(?! me| us)|display|render|hide|redirect|get|see|reach|receive|hit"
    r"|end up|be able|have (?:been|had|done|\w+ed))\b)"
)
_WORKING = (
    r"(?:(?:when(?:ever)?|(?:every|each|any) ?time) (?:you|we|i ask|i say)\b(?!'?re done| are done| finish| have| get)"
    r"|when(?:ever)? (?!\w*thing\b)\w+ing\b)"
)
_NOT_A_LASTING_SUBJECT = (
    r"(?!(?:it|that|this|these|those|there|they|he|she|i|you|thanks|nothing|everything"
    r"|(?:(?:the|my|your|our) )?(?:(?:real|actual|root|main) )?(?:first|second|last|other|output|error|result|bug"
    r"|problem|issue|cause|reason|fix|failure|crash|typo|point|question|answer|value))\b)"
)
_NOT_A_PASSING_STATE = r"(?!(?:still|fine|ok|okay|good|enough|not|now|already|wrong|broken|too|\w+ing)\b)"
# What a thing is or where, and not how it is just now: "the server is down".
_A_NAME_OR_PLACE = r"(?=(?:an?|the|our|in|on|at|under|called|named) |\S*(?:\d|\w[/.]\w))"
_NOT_ONE_THING = r"(?!(?:the|this|that|these|those|it|yours?|mine|option|an?|to|if|what|how)\b)"
_COLOUR = r"(?:red|green|blue|yellow|orange|purple|gr[ae]y|white)"
_NOT_THE = r"(?!(?:the|it|this|that|them)\b)"
_PARTS_OF_CODE = (
    r"(?:functions|methods|classes|variables|types|imports|comments|mocks|exceptions|globals|ternaries|enums"
    r"|abbreviations|commits|emojis|tests)"
)
_PLACE = r"(?:projects?|repos?|repositor(?:y|ies)|code ?bases?)"
_HERE = r"(?:in|for|across|throughout) this (?:repo|repository|project|code ?base)"
_ON_SCREEN = (
    r"(?:button|page|screen|modal|dialog|popup|tab|menu|sidebar|navbar|header|footer|banner|icon|spinner|tooltip|badge"
    r"|dropdown|checkbox|form|panel|card|chart|window|toast|logo|link|cursor|widget|view|ui|player)"
)
_A_RULE = r"an? (?:(?:new|global|general|project|permanent|standing|cursor|claude|memory) )*(?:rule|convention)"
_THAT = r"(?::|,? (?:(?:that|which) (?:says|states|specifies)|saying|stating|specifying)(?: that| to|:)?| that) "
_CHANGE = r"(?:touch|change|modify|edit|add|remove|rename|alter|introduce|bump)"
_WE = (
    r"(?:we|the team)(?:'re| are|'ve| have| has| is|'ll| will)?(?: (?:now|just|finally|already|decided to|agreed to))?"
)
_MOVED = r"(?:switch(?:ed|ing)?|mov(?:e|ed|ing)|migrat(?:e|ed|ing))"
_INSTEAD = rf"{NEW}(?:,? instead of|,? rather than|, not) {OLD}"
# Anything else may narrow it, or take it back.
_FOR = (
    rf"(?: (?:for|as) {PURPOSE})?(?: now| any ?more| last \w+| yesterday)?"
    r"(?:\W*$|(?:[,;]| because| since| so)(?!.*\b(?:but|back|except|only)\b) )"
)


class English(Language):
    signs = Marker(r"[a-z] [a-z`]")
    cues = Marker(
        r"\b(?:always|never|ever\b|prefer|avoid|rather|instead|wish|appreciate|love|hate|dislike|remember|forget|rule"
        r"|convention|policy|habit|circumstance|banned|off.limits|allowed to|expect you|decided|decision|agreed|settled"
        r"|standardi|henceforth|future|forward|otherwise|global|project|repo(?!rt)|code ?base|switch|no longer"
        r"|any ?more|by default|do ?n[o']?t|should ?n[o']?t|(?:no|nope|wrong|right|correction) ?[,:]"
        r"|in (?:mind|doubt|this (?:package|folder|directory))|from (?:now|here) on|be (?:nice|great|better|good) if"
        r"|whenever|when (?:you|we|i|\w+ing)\b|whe(?:n|re)(?:ever)? possible|(?:if|after) you"
        r"|(?:every|each|any|next) ?time|(?:every|all|any) (?:new|pr\b|commit)|(?:with|for) (?:each|every)"
        r"|(?:before|after) (?:you |we )?(?:each|every|commit|push|merg|releas|deploy|publish|open|creat)"
        r"|(?:stop|quit) \w+ing|(?:let'?s|we'?ll|will) (?:use|go with)|(?:move|migrate) .* from "
        r"|(?:we|team)(?:'\w+)? (?:\w+ ){0,2}(?:mov|migrat|replac|swap|drop|stop|use))",
        ", not ",
    )

    lead = Marker(
        r"(?:and|but|so|also|oh|ok|okay|btw|by the way|please|pls|just|actually|again|yes|yeah|then|fyi|important"
        r"|ideally|in general|generally|as a (?:general )?rule(?: of thumb)?|rule|reminder"
        r"|one more thing|for the record|maybe"
        r"|perhaps|(?:remember|note|keep in mind|i think|i (?:already )?(?:told you|said))(?: that| to)?)\b[,:]? *"
    )
    objection = Marker(r"(?:no|nope|wrong|that(?:'?s| is) (?:wrong|not right)|correction) ?[,:] *")
    condition = Marker(
        r"(?:when(?:ever)?|if|unless|before|after|while|once|in|inside|for|on|with|across|under|where"
        r"|(?:every|each|any|next) ?time)\b"
    )
    habit = Marker(
        rf"{_WORKING}(?! \w+ (?:the|it|this|that|them)\b| (?:the|it|this|that|them)\b)",
        r"(?:whenever|(?:every|each|any) ?time) (?:you|we)\b"
        r"|(?:before|after) (?:each|every) (?:commit|push|change|edit)",
    )
    occasion = Marker(
        rf"\b(?:if|(?:when|after)(?! you \w+ the )) you (?:ever )?"
        rf"(?:(?:need|have) to )?{_CHANGE} (?!(?:it|that|them)\b)\S",
        r"\b(?:before|after) (?:you |we )?(?:commit|push|merg|releas|deploy|publish|(?:open|creat)\w* an? (?:pr|pull))",
        r"\bif you(?: ever\b|(?:'re| are) (?:ever )?(?:unsure|not sure|in doubt))|\b(?:if|when) in doubt",
        r"^by default,? (?:use|prefer|avoid|ask)\b|^by default,$",
        r"^(?:whenever|any ?time) an? (?:[\w-]+ )?(?:test|migration|build|commit|merge|dependency|command)\b",
    )
    reproach = Marker(r"you (?!should|must|need|have to|are to)")
    changing = Marker(rf"if you (?:ever \w+|touch|change|modify|edit|alter|{_CHANGE} an?y?) ")
    wish = Marker(
        r"i (?:really )?wish (?:that )?you(?:'?d(?! \w+ed\b)| would(?:n'?t)?| didn'?t)"
        r"(?! have\b| had\b| just\b) \w+ \S",
        r"(?:i(?:'?d| would) (?:much )?(?:rather|prefer|appreciate|love)(?: it)?(?: if| that)?"
        r"|it(?:'?d| would) be (?:nice|great|better|good) if) (?:you|we) (?:could |would )?"
        r"(?:always|never|only|didn'?t|used?|avoid\w*|stop\w*|kep?e?[pt]|wr[io]te|ask\w*|follow\w*|stuck|stick) \S",
        needs="wish|rather|prefer|appreciate|love| if ",
    )
    reminder = Marker(
        r"^(?:\w+,? ){0,2}(?<!\bi )(?<!\byou )(?<!n't )(?:remember|(?:keep|bear) in mind|don'?t forget)"
        r"(?:(?: this)?[:,] \S+ \S+ \S"
        r"| that (?=(?:the|we|our|i|you|all|every)\b|\S+ (?:\S+ )?(?:is|are|must|should)\b))"
    )
    order = Marker(
        rf"(?:(?:{_TOLD_TO}|(?:we|you)(?:'ll| will)?) )?(?:(?:always|never|only|not|{_DONT}) )?{_VERB} \S",
        r"no (?:more )?\w+s\b",
    )
    any_order = Marker(
        r"(?!(?:i|we|you|it|they|that|there|all|and|or|is|are|was|in|on|at|to|of|for|with|if|when|after|before"
        r"|\w+(?:s|ed|ing))\b)"
        r"[a-z]{3,} (?:the|an?|all|any\w*|every\w*|each|it|me|your) \S"
    )
    standing = AnyOf(
        Marker(
            rf"(?:{_WORKING}[^,]{{3,60}}?(?<!you)(?<!we)(?<!\bi)(?<!\bit) )?{_ALWAYS} (?:(?:and )?only )?{_VERB},? \S",
            rf"{_TOLD_TO} {_ALWAYS} {_NOT_CONDUCT}\w+ \S",
            rf"we (?:always {_HABIT} |never {_HABIT} {_NOT_THE})\S",
            rf"i(?:'?d| would) (?:prefer|rather|like)(?: it)?(?: if| that)? (?:you|we) {_ALWAYS} \w",
            needs="always|never",
        ),
        Marker(
            rf"(?:{_DONT}|(?:we|you) (?:should|must) ?n[o']?t) .{{3,60}}, ever\b|use .{{2,40}}, always\W*$",
            rf"(?:{_DONT}|(?:we|you) (?:should|must) ?n[o']?t) ever {_NOT_CONDUCT}\w",
            rf"(?:i|we) (?:{_ALWAYS}|{_DONT} ever) want {_NOT_ONE_THING}\S",
            rf"(?:i|we) (?:{_ALWAYS}|{_DONT} ever) want to (?:see|{_NOT_CONDUCT}\w+) \S",
            r"no (?:[\w-]+ ){0,6}[\w-]+, ever\b",
            needs="always|ever",
        ),
        Marker(rf"(?:nobody|no one) (?:should|must) ever {_VERB} \S", needs="nobody|no one"),
        Marker(
            r"(?:when|where)(?:ever)? possible,? (?:use|prefer|avoid) \S",
            rf"(?:i|we) (?:{_ALWAYS}|{_DONT}(?: ever)?) want you (?:to \w+|\w+ing) {_NOT_ONE_THING}\S",
            r"(?:i|we) (?:always |much |strongly |generally |usually )?prefer "
            rf"(?:{_NOT_ONE_THING}(?!(?:not|{_COLOUR})\b)\S\S|to {_HABIT} )",
            rf"(?:i|we)(?:'?d| would)? (?:like|want|prefer)(?: you| us)? to avoid {_NOT_ONE_THING}(?!.* the )\w",
            needs="want|prefer|avoid|possible",
        ),
        Marker(
            rf"{_DONT} use .{{1,40}} any ?more",
            rf"{_HERE},? (?:we )?(?:only |{_DONT} )?use \S",
            rf"(?:we )?(?:only |{_DONT} )?use .{{1,60}} (?:{_HERE}|in this (?:package|folder|directory))\b",
            rf"we (?:only |{_DONT} )?use [^,]{{1,40}}(?: here\b|, (?:not|never) \S)",
            rf"{_HERE},? we (?:only |{_DONT} |{_ALWAYS} )?{_HABIT} \S",
            needs="this |here|, not|, never|more",
        ),
        Marker(
            rf"(?:use|prefer|avoid|run|try|attempt|follow|ask) {_NOT_ONE_THING}[^,]{{2,60}} {_WORKING} {_NOT_THE}\S",
            needs="when|time",
        ),
        Marker(
            rf"i (?:{_DONT} like|dislike|hate) {_NOT_ONE_THING}(?:[\w-]+ ){{0,2}}{_PARTS_OF_CODE}\b",
            r"(?:make|get into) (?:it )?(?:a|the) habit (?:of|to) \w|our (?:\w+ )?(?:convention|policy|rule) is \S",
            needs="like|hate|habit|our ",
        ),
        Marker(
            rf"(?:never,? )?under (?:no|any) circumstances?,? (?:should (?:you|we) )?{_VERB} \S", needs="circumstance"
        ),
        Marker(rf"you(?:'re| are) (?:not|never) allowed to {_VERB} \S", needs="allowed"),
    )
    must = Marker(
        r"(?!(?:it|this|that|these|those|they|there|which|i|we|you|he|she|what|how|is|are|do|does)\b)"
        r"(?P<subject>[^\s,]+ (?:(?!(?:i|we|you|it|they|that|which|so|an?|but|because)\b)[^\s,]+ ){0,5}?)"
        rf"(?:{_MODAL} {_ALWAYS}|{_ALWAYS} {_MODAL}|(?:is|are) never to) "
        r"(?!have been|happen)\w",
        needs="always|never",
    )
    decided = Marker(
        r"(?:(?:we|the team|i(?=.{9,20} (?:use|go with|switch)))(?:'?ve| have| has)? (?:decided|agreed) "
        r"(?:to|on|that|against|not to)|decision:) \S+ \S",
        r"we(?:'ve| have)? (?:decided|agreed|settled|standardi[sz]ed) on \S",
        r"we(?:'re| are)? no longer (?:use|using|support|supporting) \S",
        rf"we(?: {_DONT}|'re not| are not| aren'?t) (?:use|using|support) .{{1,40}} any ?more",
        needs="decided|agreed|decision|settled|standardi|longer|more",
    )
    correction = Marker(
        rf"(?:we|you should|you must) (?:use|{_DONT} use|always|never) \S",
        r"use \S+.{0,30}(?:, not | instead of )\S",
        rf"{_NOT_A_LASTING_SUBJECT}(?:[\w./-]+ ){{1,4}}"
        rf"(?:(?:is|are) {_A_NAME_OR_PLACE}|(?:lives? in|runs? on|uses) ){_NOT_A_PASSING_STATE}\S",
    )
    unsure = AnyOf(
        Marker(
            r"(?:(?:we|you) should )?(?:use|run|prefer) (?!an? ).{1,50}(?:, not| instead of| rather than) \S",
            needs=", not|instead of|rather than",
        ),
        Marker(
            rf"(?:{_DONT}|(?:we|you) should ?n[o']?t) (?:use|add|put|include|mock|ask|tell|hard[- ]?code"
            rf"|leave|skip|ignore|suppress|swallow|guess|assume|write|create|(?:commit|push)(?: directly)? to) "
            rf"{_NOT_ONE_THING}\S",
            needs="do not|don't|dont|should",
        ),
        Marker(
            r"(?:stop|quit|avoid) \w+ing \S",
            rf"i(?:'?d| would) (?:rather|prefer)(?: (?:you|we|to))? (?:not|didn'?t|{_DONT}|{_HABIT}) \S",
            rf"i {_DONT} want (?:any )?(?:[\w-]+ )?{_PARTS_OF_CODE}\b",
            rf"i (?:{_DONT} like|hate|dislike) (?:it )?when you \w",
            r"(?:i|we)(?:'?d| would)? (?:like|want|prefer) to avoid \w",
            needs="stop|quit|avoid|rather|prefer|want|like|hate",
        ),
        Marker(rf"{_WORKING}[^,]{{3,60}} (?:use|prefer|avoid) \S", needs="when|time"),
        Marker(rf"(?:if|when) you {_CHANGE} an? [^,]{{3,40}} {_VERB} (?:it|the|an?) \S", needs="if you|when you"),
        Marker(
            r"(?:[\w./-]+ ){1,4}(?:is|are) (?:off.limits|banned)\b|i expect you to \w+ \S",
            rf"(?:a(?:ll|ny) (?:new|future)|every (?:new|pr|commit)) (?:[\w-]+ ){{0,2}}(?:{_MODAL}|needs?) \S",
            needs="limits|banned|expect|new|future|every",
        ),
        Marker(
            # A verb that is not in the list.
            rf"{_ALWAYS} {_NOT_CONDUCT}\w+(?:ize|ise|ify|ate) \S",
            needs="always|never",
        ),
    )
    reversal = Marker(
        r"(?:(?:let'?s|we'?ll|we will|we should|we'?re) )?"
        r"(?:(?:use|using|go with|going with) .{1,60} instead\W*$|switch(?:ing)? to \S)",
        r"(?:let'?s|we'?ll|we will) (?:use|go with) \S",
    )
    complaint = Marker(
        r"(?:(?!(?:if|when|that|unless|which|until|before|after)\b)[^\s,]+ ){0,8}"
        r"(?:fails|crashes|hangs|(?:does ?n[o']?t|won'?t) work|starts? failing|run into|to happen)\b",
        r".*\b(?:that'?s|that is) the (?:bug|problem|issue)",
    )
    building = Marker(
        r"(?:(?:can|could) you |let'?s |i(?:'?d| would)? (?:want|like|need)(?: you)? to )?"
        r"(?:add|implement|create|build|make(?! sure)|write|change|design) ",
        r".{0,80}\b(?:should|must|requirements|criteria|spec)\b(?! always| never)",
    )
    request = Marker(
        r"(?:(?:so|and|now) )?(?:(?:can|could|would|will) you|(?:please )?(?:fix|redo|revert|undo)\b|ok\?)",
        r"(?:it|because|since)\b[^,]{0,60} (?:this|these) ",
    )

    joint = Marker(
        r" (?=(?:and|but|so|also) (?:also |please )?(?:always|never|from now|going forward|next time|remember|we"
        r"|you)\b)",
        r"(?<!\bif)(?<!\bwhen)(?<!whether)(?<!\bthink)(?<!\bmaybe) (?=(?:we|you) (?:should|must) (?:always|never)\b)",
    )
    asks_for_a_rule = Marker(
        rf"\b(?:make(?: it)?|set|establish|record) {_A_RULE}{_THAT}",
        # "Add a rule that blocks port 22" is about the product.
        rf"\b(?:add|create|write) {_A_RULE}(?: (?:to|in) \S+\.mdc?)?(?:{_THAT}| to )"
        rf"(?=(?:always|never|{_DONT}|we|you|when \w+ing)\b)",
        rf"\b(?=make {_A_RULE} (?:to|about|for|re) (?:\S+ ){{3}})",
        r"\bnew rule: ",
        rf"\b(?:make sure|ensure)(?: that)? you(?:'ll| will)? (?={_ALWAYS} {_VERB} )",
        needs="rule|convention|sure",
    )
    lasting = Marker(
        r"\b(?:from (?:now|here) on(?:wards?)?|(?:going|moving) forward(?! with)|henceforth"
        r"|as a (?:general )?rule(?: of thumb)?"
        r"|(?:unless|until) (?:i (?:say|tell you)|told) otherwise"
        r"|for future reference"
        rf"|next time(?= ?[,.!]|$| you\b| please\b| {_DONT}| (?:use|ask|run|check|tell|make|just)\b))",
        # Later in a sentence it tells of plans: "in case we need it in the future".
        r"(?:^|(?<=, )|(?<=^and )|(?<=^but )|(?<=^please ))in (?:the )?future(?!,? (?:we|i)\b(?! should| must))",
    )
    each_time = Marker(
        r"\b(?:whenever|(?:every|each|any) ?time) (?:you|we)\b(?!'?re\b| (?:are|can|want|like|get|have|feel)\b)",
        r"\b(?:before|after|with|for) (?:each|every) (?:commit|push|release|merge|pr|pull request)\b",
    )
    sweeping = Marker(r"\b(?:always|never|ever|each|every|must)\b")
    ought = Marker(rf"\b(?:{_MODAL}|needs?|go(?:es)? in|i want)\b")
    hedge = Marker(r"\b(?:maybe|perhaps|might|probably|not sure|i guess|i wonder)\b")
    no_rule = Marker(
        r"\b(?:for now|this time|today|tonight|tomorrow|just this once|right now|yet|for the moment|temporarily"
        r"|(?:for|in|during) this (?:one|task|change|pr|test|session|conversation|chat|step|refactor|fix|commit)"
        r"|why|how come|which is|for once)\b",
        # What is to be built does it: "a job that runs every time we deploy".
        r"\b(?:so that|(?:that|which) \w+s\b[^,]{0,60}) (?:whenever|(?:every|each) time)\b",
        r"\bremember(?: that|,) (?:i|you|we) (?:asked|wanted|were|did|already|tried)\b",
        r"\b(?:says|said|wrote|claims|suggests|recommends)(?<!\bi said)(?<!that says)(?<!which says)\b",
        rf"\b{_DONT} (?:write|add|create) (?:any )?(?:code|files|anything)\b",
        r"^(?:always|never) (?:work|run|start|stop|finish|end|open|close|compile) (?:for me|on my|properly|correctly)",
    )
    points = Marker(
        r"\b(?:this|these|those) (?!(?:and|if|when|in|before|first|is|are)\b)\w",
        r"\bthat (?:function|method|file|line|one|way|approach|command|again)\b",
        r"\b(?:like (?:this|that)|the (?:above|following|same way|former|latter)|option \w\b)",
        r"\bthe (?:other|first|second|last) (?:one|approach|option|way)\b|\b(?:decided|agreed) to \w+ (?:it|that)\b",
        r"\b(?:do|doing) (?:this|that|so)\b",
        rf"^(?:(?!when|if|after|before)[\w']+,? ){{0,5}}?(?:{_VERB}|\w+(?<!th)ing) (?:it|that|this|them)\b"
        r"(?! yourself| if | (?:the|all|you)\b)",
    )
    product = Marker(
        rf"\b(?:the|a|an|each|every) (?:[\w-]+ ){{0,2}}{_ON_SCREEN}\b|^{_ON_SCREEN}s? (?:should|must)",
        r"\b(?:(?:the|a) (?:user|customer|visitor)|(?:users|customers|visitors|admins) (?:should|must|can))\b",
        rf"\b(?:{_COLOUR}|\d+px)\b",
        r"\b(?:visible|hidden|displayed|shown|rendered|clickable|highlighted|clicks?|clicked|clicking|hover\w*"
        r"|appears?)\b",
    )
    craft = Marker(
        r"\b(?:use|using|prefer|avoid|touch|me|you|claude|codex|agents?|commit\w*|push\w*|merg\w+|rebas\w+|branch\w*"
        r"|prs?|pull requests?|git|test\w*|mock\w*|lint\w*|format\w*|indent\w*|comments?|doc(?:s|strings?|umentation)"
        r"|changelog|readme|code(?:base)?|functions|methods|classes|variables|types|imports?|dependenc\w+|migrations?"
        r"|answers|replies|logged|stored|secrets?|credentials|production|deploy\w*|releases?|ci|warnings|exceptions"
        r"|hard-?cod\w+|fall ?backs?)\b"
    )
    generic = Marker(r"^(?!(?:the|an?|my|its|their)\b)(?:(?:all|every|any|each) |(?:\S+ )?\S+[^\Wsu]s )")
    material = Marker(
        r"\b(?:summari[sz]e|translate|review|explain|proofread|rewrite|rephrase|read"
        r"|here(?: is|'?s| are)(?! (?:my|our|some|a few))"
        r"|says?|said|wrote|plan|readme|docs?|e-?mail|message|text|prompt|errors?|output|logs?|example|ticket|issue)\b",
        r"\bthis$",
    )

    everywhere = Marker(
        r"\b(?:in|for|across|on) (?:(?:all|any|every|each)(?: one)?(?: of)?(?: (?:my|our))?|whatever"
        rf"|whichever) {_PLACE}\b"
        # Those are parts of one repository.
        r"(?! (?:in|of|under|within|inside) (?:this|the|that|here|[\w.-]*/)| (?:files?|folders?|root|settings)\b)",
        rf"\b(?:no matter (?:what|which|the)|regardless of(?: the)?) {_PLACE}\b",
        r"\b(?:as a )?global (?:rule|preference)\b",
        needs="project|repo|base|global",
    )
    this_project = Marker(r"\bhere\b|\bth(?:is|e) (?:repo|repository|project|code ?base)\b")
    this_folder = Marker(r"\b(?:in )?this (?:package|folder|directory|dir|module|crate|subproject)\b")

    negation = Marker(
        r"\b(?:never|avoid|forbidden|prohibited|off.limits|not allowed|no longer|under no|nobody|no one"
        r"|(?:do|does|must|should|may|shall|can) ?(?:not|n'?t))\b|^(?:no|stop) \w"
    )
    choosing = Marker(r"\b(?:use|using|prefer)\b")
    filler = Marker(r"\b(?:always|the|we|for|with|instead|not)\b")

    switched = (
        Marker(rf"{_WE} {_MOVED} (?:{WHAT} )??(?:over )?from {OLD} (?:over )?to {NEW}{_FOR}", needs=" from "),
        Marker(
            rf"{_WE} {_MOVED} (?:{WHAT} )??(?:over )?to {NEW} (?:from|instead of) {OLD}{_FOR}",
            needs=" from | instead of ",
        ),
        Marker(rf"{_WE} (?:replac|swapp?)(?:e|ed|ing)? {OLD} (?:with|by|for) {NEW}{_FOR}", needs="replac|swap"),
        Marker(
            rf"{_WE} (?:use|using|go with|going with|went with|chose) {_INSTEAD}{_FOR}",
            needs="instead of|rather than|, not",
        ),
        Marker(
            rf"{_WE} (?:no longer us(?:e|ing)|stop(?:ped)? using|dropp?(?:ed|ing)?|{_MOVED} (?:away from|off(?: of)?)"
            rf"|(?:{_DONT}|not) us(?:e|ing)(?=.* any ?more)) {OLD}{_FOR}",
            needs="longer|stop|drop|away|off|more",
        ),
    )
    switching = (
        Marker(rf"(?:let'?s )?(?:use |go with )?{_INSTEAD}{_FOR}", needs="instead of|rather than|, not"),
        Marker(rf"(?:let'?s )?(?:switch|move|migrate) {WHAT} from {OLD} to {NEW}{_FOR}", needs=" from "),
    )
