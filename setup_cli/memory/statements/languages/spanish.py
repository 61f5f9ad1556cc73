"""Spanish."""

from setup_cli.memory.statements.languages.language import NEW, OLD, PURPOSE, WHAT, Language, Marker, Words

_AR = (
    r"(?:us|utiliz|utilic|ejecut|agreg|agregu|evit|borr|elimin|modific|modifiqu|toc|toqu|pregunt|prob|prueb|dej|cre"
    r"|instal|guard|document|coment|revis|comprob|comprueb|verific|verifiqu|ignor|nombr|firm|actualiz|actualic|cambi"
    r"|explic|expliqu|contest|edit|import|formate|lanz|lanc|avis|despleg|despliegu?|valid|trabaj|habl)"
)
_ER = r"(?:escrib|añad|sub|respond|inclu(?:y)?|corr|segu|sig|pid)"
_DO = rf"(?:{_AR}(?:a|e|ar)|{_ER}(?:e|a|er|ir)|haz|hacer|pon|poner|mantén|mantener|sigue)(?:me)?"
# "Nunca uses" forbids, and "nunca usas" complains.
_DO_NOT = rf"(?:me )?(?:{_AR}(?:es|ar|emos)|{_ER}(?:as|er|ir|amos)|hagas|hacer|pongas|poner)"
_MUST = r"(?:debes|debemos|deberías|deberíamos|hay que|tienes que|tenemos que|se debe)"
_NEVER = r"(?:nunca|jamás)(?: más)?"
_PLACE = r"(?:proyectos?|repos?|repositorios?)"
_CHANGE = r"(?:toc|cambi|modific|edit|agreg|elimin|borr)as|añades"
_MOVED = (
    r"(?:(?:cambi|migr|pas)amos|movimos|hemos (?:cambiado|migrado|pasado|movido)"
    r"|estamos (?:cambiando|migrando|pasando|moviendo)|vamos a (?:cambiar|migrar|pasar|mover))"
)
_INSTEAD = rf"{NEW} en (?:vez|lugar) de {OLD}"
_FOR = rf"(?: (?:para|como) {PURPOSE})?(?:\W*$|(?:[,;]| porque)(?!.*\b(?:pero|solo|salvo)\b) )"


class Spanish(Language):
    signs = Words(
        "siempre nunca jamás ahora adelante próxima que el los las un una de en usa uses usar usamos usemos prefiero"
    )
    cues = Marker(
        r"siempre|nunca|jamás|amos |emos |imos |decid|decisión|regla|a partir|ahora|adelante|futuro|sucesivo|vez|cuando"
        r"|lugar|(?:antes|después) de|\bsi |ojalá|gustaría|prefer|prefiero|evitar|recuerda|acuérdate|cuenta|prohibido"
        r"|deja de|mejor|proyecto|repo|\bno\b|(?:mal|incorrecto)[,:]"
    )

    lead = Marker(
        r"(?:y|pero|además|también|por favor|por cierto|vale|bueno|oye"
        r"|(?:recuerda|acuérdate de)(?: que)?|creo que)\b[,:]? *"
    )
    objection = Marker(r"(?:no|mal|incorrecto|así no)[,:] *")
    condition = Marker(r"(?:cuando|si|antes de|después de|al|en|para|cada vez que|siempre que|la próxima vez)\b")
    habit = Marker(rf"(?:cuando|cada vez que|siempre que) (?:{_AR}es|{_ER}as|hagas)\b(?! (?:el|la|esto)\b)")
    occasion = Marker(
        rf"\bsi (?:{_CHANGE}) \S|\b(?:antes|después) de (?:hacer (?:un )?(?:commit|push|merge)|commitear|desplegar)"
    )
    changing = Marker(rf"si (?:{_CHANGE}) ")
    wish = Marker(rf"(?:ojalá|preferiría que|me gustaría que) (?:no )?(?:me )?(?:{_AR}a|{_ER}i?e)(?:ras|ses) \S")
    reminder = Marker(
        r"^(?:\w+,? ){0,2}(?:recuerda|acuérdate de|ten en cuenta|no olvides)(?::| que)"
        r"(?! te (?:pedí|dije)) \S+ \S+ \S"
    )
    order = Marker(rf"(?:(?:no )?{_MUST} |vamos a )?{_DO} \S|no {_DO_NOT} \S|usa(?:re)?mos \S|quiero que \w")
    any_order = Marker(
        r"(?!(?:falla|rompe|sale|aparece|está|para|sobre|desde|entre|que|de|\w+mente)\b)"
        r"\w{3,}[ae] (?:el|l[ao]s?|una?|tod[ao]s?) \S"
    )
    standing = Marker(
        rf"{_DO} siempre \S|siempre {_DO} \S|{_NEVER} {_DO_NOT} \S|no {_DO_NOT} (?:\S+ ){{0,3}}{_NEVER}\b",
        rf"(?:siempre|{_NEVER}) {_MUST} \w|(?:no )?{_MUST} (?:\w+ )?(?:siempre|{_NEVER}) \w",
        rf"(?:quiero|me gustaría|prefiero) que (?:siempre|{_NEVER}) \w|(?:siempre|nunca) usamos \S",
        r"(?:yo )?prefiero (?!(?:el|la|lo|est[aeo]|es[aeo]|que|una?)\b)\w|(?:me gustaría|quiero) evitar (?!que|est)\w",
    )
    must = Marker(
        r"(?P<subject>(?:[^\s,]+ ){1,6}?)"
        r"(?:(?:siempre|nunca) (?:se )?(?:deben?|deberían?|tienen? que)"
        r"|(?:deben?|deberían?) (?:\w+ )?(?:siempre|nunca)) "
    )
    decided = Marker(r"(?:hemos (?:decidido|acordado)|decidimos|acordamos|he decidido|decisión:|ya no usamos) \S")
    correction = Marker(r"(?:aquí )?(?:no )?usamos \S|usa \S+.{0,30}(?:, no| en (?:vez|lugar) de) \S")
    unsure = Marker(
        r"(?:está|queda) prohibido \w+r \S",
        r"(?:usa|utiliza) (?!una? ).{1,50}(?:, no| en (?:vez|lugar) de) \S",
        r"no (?:uses|utilices|añadas|agregues|pongas|me preguntes) (?!(?:el|la|una?)\b)\S"
        r"|(?:deja de|no vuelvas a) \w+r \S",
    )
    reversal = Marker(r"mejor (?:usa|usemos|usamos) \S|(?:usa|usemos) .{1,60} en su lugar")
    complaint = Marker(r"siempre \w+a (?:much[oa]s?|mal)\b")
    building = Marker(r"(?:añade|agrega|implementa|crea|haz que|construye) ")
    request = Marker(r"(?:así que )?(?:¿|puedes|arréglalo|corrígelo)")

    joint = Marker(r" (?=(?:y|pero) (?:siempre|nunca|a partir de ahora|recuerda)\b)")
    asks_for_a_rule = Marker(
        r"\b(?:crea|haz|añade|establece) una regla(?::| (?:de que|que diga que|para que)) (?=siempre|nunca|no )",
        r"\bnueva regla: ",
    )
    lasting = Marker(
        r"\b(?:a partir de (?:ahora|hoy)|de (?:ahora|aquí) en adelante|desde ahora|en el futuro|en lo sucesivo"
        r"|la próxima vez(?! que (?:el|la|se|un)\b))"
    )
    each_time = Marker(
        rf"\b(?:cada vez|siempre) que (?:{_AR}es|{_ER}as|hagas|cambies)\b|\b(?:antes|después) de cada (?:commit|push)"
    )
    sweeping = Marker(r"\b(?:siempre|nunca|jamás|cada)\b")
    ought = Marker(r"\b(?:deben?|deberían?|tienen? que|van en)\b")
    hedge = Marker(r"\b(?:quizás?|tal vez|a lo mejor)\b")
    no_rule = Marker(r"\b(?:por ahora|de momento|esta vez|(?<!partir de )hoy|todavía|por qué|dice|dijo|demasiad\w+)\b")
    points = Marker(r"\b(?:est[aeo]s?|es[aeo]s?)\b(?! (?:en|mal|bien|prohibido)\b)|\basí\W*$")
    product = Marker(
        r"\b(?:botón|botones|página|pantalla|ventana|modal|menú|pestaña|formulario|icono|usuarios?|visibles?|ocult\w+"
        r"|mostrar\w*|clic)\b"
    )
    craft = Marker(
        r"\b(?:us[ae]\w?|utili[zc]\w+|me|commits?|push|ramas?|tests?|pruebas?|comentarios?|código|funciones|variables"
        r"|dependencias|migraciones|secretos|contraseñas|producción|documentación)\b"
    )
    material = Marker(r"\b(?:resume|traduce|revisa|explica|dice|plan|texto|error|salida|esto)\b")

    everywhere = Marker(
        rf"\b(?:en|para) (?:(?:todos|ninguno de|cualquiera de) (?:mis|los|nuestros)|cualquier|ningún) {_PLACE}\b"
    )
    this_project = Marker(rf"\baquí\b(?! en adelante)|\b(?:en )?este {_PLACE}\b")
    this_folder = Marker(r"\b(?:en )?est[ae] (?:paquete|carpeta|directorio|módulo)\b")

    negation = Marker(rf"\b(?:nunca|jamás|prohibido|evita)\b|\bno (?={_DO_NOT}\b|{_MUST}|usamos)")
    choosing = Marker(r"\b(?:usa|uses|usar|usamos|usemos|utiliza|utilices|utilizar|prefiero)\b")
    filler = Marker(r"\b(?:siempre|por favor|mejor|en su lugar|el|la|los|las|hemos decidido|decidimos)\b")

    switched = (
        Marker(rf"{_MOVED} (?:{WHAT} )??de {OLD} a {NEW}{_FOR}", needs=" de "),
        Marker(
            rf"(?:hemos (?:reemplazado|sustituido)|reemplazamos|sustituimos|cambiamos) {OLD} por {NEW}{_FOR}",
            needs=" por ",
        ),
        Marker(
            rf"(?:(?:ahora )?usa(?:re)?mos|(?:vamos a|hemos decidido|decidimos) usar) {_INSTEAD}{_FOR}",
            needs="vez|lugar",
        ),
        Marker(rf"(?:ya no usamos|(?:hemos dejado|dejamos) de usar) {OLD}{_FOR}", needs="ya no|de usar"),
    )
    switching = (Marker(rf"(?:usa |usemos )?{_INSTEAD}{_FOR}", needs="vez|lugar"),)
