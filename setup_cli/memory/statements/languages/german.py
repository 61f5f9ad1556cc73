"""German."""

from setup_cli.memory.statements.languages.language import NEW, OLD, PURPOSE, WHAT, Language, Marker, Words

_STEM = (
    r"(?:verwend|benutz|nutz|schreib|führ|mach|füg|vermeid|lösch|entfern|änder|frag|test|lass|erstell|installier"
    r"|speicher|dokumentier|kommentier|prüf|ignorier|benenn|signier|aktualisier|erklär|antwort|importier|formatier"
    r"|push|committ?|deploy|merg|halt|setz|start|arbeit|bevorzug|bearbeit|beacht|acht|leg|fass)"
)
_DO = rf"(?:{_STEM}(?:e|en sie)?|nimm|gib|sprich|lies)"
_TO_DO = rf"(?:\w{{0,6}}{_STEM}e?n|nehmen)"
_ALWAYS = r"(?:immer(?! noch| wieder| mehr)|stets|grundsätzlich|(?<!noch )nie(?:mals)?|auf keinen fall)"
_MUST = r"(?:soll(?:te)?(?:st|n|en)?|muss?t?|müssen|darf(?:st)?|dürfen)"
_PLACE = r"(?:projekt(?:en?)?|repos?|repositor(?:y|ies|ys))"
_CHANGE = r"(?:wenn|falls) du (?:[^\s,]+ ){1,6}(?:änderst|anfasst|bearbeitest|hinzufügst|entfernst|anpasst)"
_INSTEAD = rf"{NEW} (?:an)?statt {OLD}"
_FOR = rf"(?: (?:für|als) {PURPOSE})?(?:\W*$|[,;](?!.*\b(?:aber|nur|außer)\b) )"
_WE_USE = r"wir (?:verwenden|nutzen|benutzen|nehmen)(?: jetzt| nun)?"


class German(Language):
    signs = Words(
        "immer nie niemals stets jetzt sofort künftig zukünftig zukunft nächste nächstes nächsten nicht keine keinen "
        "der das wir ich bitte statt du dir die regel verwende benutze nutze nimm auf"
    )
    cues = Marker(
        r"immer|stets|grundsätzlich|\bnie|kein|nicht|\b(?:wir|ich|mir|dir|du)\b|regel|entscheidung|statt|lieber|da?ran\b"
        r"|\bab |von (?:nun|jetzt)|zukunft|künftig|\bmal\b|(?:vor|nach) (?:je)?dem|verboten|tabu|höre? auf|projekt|repo"
        r"|(?:nein|falsch)[,:]"
    )

    lead = Marker(
        r"(?:und|aber|außerdem|auch|bitte|übrigens|ach|also|merke? dir|denke? da?ran|vergiss nicht|wichtig)\b[,:]? *"
    )
    objection = Marker(r"(?:nein|falsch|das ist falsch)[,:] *")
    condition = Marker(
        r"(?:(?:immer|jedes mal)(?=,$)|(?:immer |jedes mal,? )?wenn|falls|bevor|nachdem|beim?|in|für|vor|nach)\b"
    )
    habit = Marker(r"(?:immer |jedes mal,? )?wenn du (?!fertig|damit|das\b|die\b|den\b)")
    occasion = Marker(rf"\b{_CHANGE}|\bbevor du (?:committest|pushst|mergst)|\bvor dem (?:commit|push|merge|release)")
    changing = Marker(_CHANGE)
    wish = Marker(
        r"(?:ich wünschte,? du würdest|(?:mir wäre (?:es )?|es wäre mir )lieber,? (?:wenn )?du) (?:\S+ ){1,8}?"
        rf"(?:{_TO_DO}|\w{{0,6}}{_STEM}e?(?:te)?st)\b"
    )
    reminder = Marker(r"^(?:\w+,? ){0,2}(?:merke? dir|denke? da?ran|vergiss nicht)[:,] \S+ \S+ \S")
    order = Marker(rf"{_DO} \S|(?:wir|du) (?:{_MUST}|{_TO_DO}) \S|{_TO_DO} wir \S|(?:\S+ ){{1,6}}{_TO_DO}\W*$")
    any_order = Marker(
        r"(?!(?:habe|sehe|bekomme|gerade|ohne|\w*eine)\b)\w{3,}e (?:alle|die|den|das|eine?n?|jede[ns]?) \S"
    )
    standing = Marker(
        rf"{_DO} (?!ich\b|du\b)(?:[^\s,]+ ){{0,5}}{_ALWAYS} \S|{_ALWAYS} (?:[^\s,]+ ){{1,6}}{_TO_DO}\b",
        rf"(?:wir|du|man) {_MUST} (?:[^\s,]+ ){{0,3}}{_ALWAYS} \S|wir (?:verwenden|nutzen|benutzen) {_ALWAYS} \S",
        rf"ich (?:möchte|will),? dass du (?:[^\s,]+ ){{0,3}}{_ALWAYS} \S",
        r"ich (?:bevorzuge (?!(?:den|die|das|eine?n?)\b)\w|möchte (?!das\b)(?:[^\s,]+ ){1,4}vermeiden)",
    )
    must = Marker(rf"(?!(?:es|das {_MUST}|er|sie|ich)\b)(?P<subject>(?:[^\s,]+ ){{1,5}}?){_MUST} {_ALWAYS} ")
    decided = Marker(
        r"(?:wir haben|ich habe) (?:uns |mich )?(?:entschieden|beschlossen|vereinbart|für .{1,60} entschieden)",
        r"entscheidung: \S|wir (?:verwenden|nutzen|benutzen) .{1,40} nicht mehr",
    )
    correction = Marker(
        r"wir (?:verwenden|nutzen|benutzen) \S|(?:verwende|nutze|benutze|nimm) \S+.{0,30}(?:, nicht| (?:an)?statt) \S"
    )
    unsure = Marker(
        r"(?:\S+ ){1,4}(?:ist|sind) (?:verboten|tabu)\b",
        r"(?:verwende|nutze|benutze|nimm) (?!eine?n? ).{1,50}(?:, nicht| (?:an)?statt) \S",
        r"(?:verwende|nutze|benutze|schreibe?|füge?) (?:bitte )?keine?n? \S|höre? auf,? .{3,60} zu \w",
    )
    reversal = Marker(r"(?:nimm|verwende|nutze) (?:doch )?(?:lieber|stattdessen) \S")
    building = Marker(r"(?:füge|implementiere|erstelle|baue?) ")
    request = Marker(r"(?:also )?(?:kannst du|könntest du|korrigiere|behebe)\b")

    joint = Marker(rf" (?=(?:und|aber) (?:bitte )?(?:ab jetzt|{_DO} {_ALWAYS})\b)")
    asks_for_a_rule = Marker(
        r"\b(?:mach|erstell)e? (?:eine|es zur) regel(?::|,? dass) (?=.{0,40}(?:immer|nie|kein))", r"\bneue regel: "
    )
    lasting = Marker(
        r"\b(?:ab (?:jetzt|sofort|heute)|von (?:nun|jetzt) an|in zukunft|(?:zu)?künftig"
        r"|(?:beim nächsten|(?:das )?nächstes?) mal)\b"
    )
    each_time = Marker(r"\b(?:immer|jedes mal),? wenn du\b|\b(?:vor|nach) jedem (?:commit|push|merge|release)")
    sweeping = Marker(rf"\b(?:{_ALWAYS}|jede[mnrs]?)\b")
    ought = Marker(rf"\b(?:{_MUST}|werden alle)\b")
    hedge = Marker(r"\b(?:vielleicht|eventuell|womöglich)\b")
    no_rule = Marker(r"\b(?:vorerst|erst ?mal|diesmal|(?<!ab )heute|noch nicht|warum|wieso|sagt|steht|schlägt)\b")
    points = Marker(r"\bdiese[mnrs]?\b|\b(?:mache?|tu) das\b|\bso\W*$")
    product = Marker(
        r"\b(?:\w*(?:button|seite|fenster|dialog|menü|formular|leiste)|knopf|schaltfläche|(?:be)?nutzer|sichtbar"
        r"|angezeigt|ausgeblendet|klick\w*)\b"
    )
    craft = Marker(
        r"\b(?:verwend\w+|(?:be)?nutzen?|mich|mir|commit\w*|push\w*|branch\w*|tests?|kommentare?|code|funktionen"
        r"|variablen|abhängigkeiten|migrationen|secrets|passwörter|produktion|dokumentation)\b"
    )
    material = Marker(r"\b(?:fasse|übersetze|prüfe|erkläre|hier ist|sagt|steht|plan|text|fehler|ausgabe)\b")

    everywhere = Marker(rf"\b(?:in|für|bei) (?:all(?:en?)?|jede[ms]|keinem)(?: (?:meine|unsere)[nr]?)? {_PLACE}\b")
    this_project = Marker(rf"\bhier\b|\b(?:in )?diese[ms] {_PLACE}\b")
    this_folder = Marker(r"\b(?:in )?diese[mns] (?:paket|package|ordner|verzeichnis|modul)\b")

    negation = Marker(r"\b(?:nie|niemals|nicht|keine?n?|verboten|vermeide)\b")
    choosing = Marker(r"\b(?:(?:verwende|benutze|nutze)n?|nimm|ich bevorzuge|uns für)\b")
    filler = Marker(
        r"\b(?:immer|stets|bitte|doch|lieber|stattdessen|wir|haben|uns|entschieden|beschlossen|vereinbart|zu|der|die|das|den)\b"
    )

    switched = (
        Marker(
            rf"wir (?:stellen|wechseln|migrieren|ziehen|steigen|haben|sind) (?:(?:bei |mit )?{WHAT} )??von {OLD} "
            rf"(?:auf|zu|nach) {NEW}(?: um| umgestellt| umgestiegen| umgezogen| gewechselt| migriert)?{_FOR}",
            needs=" von ",
        ),
        Marker(rf"wir (?:ersetzen|haben) {OLD} durch {NEW}(?: ersetzt)?{_FOR}", needs=" durch "),
        Marker(rf"{_WE_USE} {_INSTEAD}{_FOR}", needs="statt"),
        Marker(rf"{_WE_USE} {OLD} nicht mehr{_FOR}", needs="mehr"),
        Marker(rf"{_WE_USE} kein {OLD} mehr{_FOR}", needs="mehr"),
    )
    switching = (Marker(rf"(?:(?:verwende|nutze|benutze|nimm) )?{_INSTEAD}{_FOR}", needs="statt"),)
