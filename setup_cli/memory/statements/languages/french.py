"""French."""

from setup_cli.memory.statements.languages.language import NEW, OLD, PURPOSE, WHAT, Language, Marker, Words

_DO = (
    r"(?:(?:utilis|lanc|exécut|ajout|évit|supprim|modifi|touch|demand|test|laiss|cré|install|gard|document|comment"
    r"|vérifi|ignor|nomm|sign|chang|expliqu|import|format|pouss|commit|committ|déploy|valid|travaill|parl|préfér|pens)"
    r"(?:e|ez|er|ons)|écri(?:s|vez|re)|répond(?:s|ez|re)|fai(?:s|tes|re)|met(?:s|tez|tre)|sui(?:vez|vre)|préviens)"
    r"(?:-moi)?"
)
_NE = r"(?:ne (?:me )?|n'|n )"
_MUST = r"(?:faut|faudrait|dois|doit|devons|devez|devrais|devrait)"
_PLACE = r"(?:projets?|dépôts?|repos?)"
_CHANGE = r"(?:tu|vous) (?:touch|modifi|chang|ajout|supprim|renomm)e[sz]"
_WE = r"(?:on|nous)(?: a| avons| est| sommes| va| allons)?"
_INSTEAD = rf"{NEW} (?:au lieu|à la place|plutôt) (?:de |d'|que |qu'){OLD}"
_FOR = rf"(?: (?:pour|comme) {PURPOSE})?(?:\W*$|(?:[,;]| parce)(?!.*\b(?:mais|seulement|sauf)\b) )"


class French(Language):
    signs = Words(
        "toujours jamais désormais dorénavant maintenant avenir prochaine le les de des du pas un une je nous on tu "
        "utilise utilises utilisons utilisez utilisent utiliser utilisant utilisée utilisées utilisation utilisateur "
        "utilisateurs utilisera utiliseras utiliserons utiliserez utilisait utilisions"
    )
    cues = Marker(
        r"toujours|jamais|systématiquement|utilis|désormais|dorénavant|à partir|avenir|fois|chaque|avant de|règle|décid"
        r"|décision|convenu|aimerais|préfér|éviter|rappelle|souviens|retiens|oublie|interdit|arrêt|au lieu|à la place"
        r"|plutôt|rempla|abandonn|projet|dépôt|repo|(?:non|faux) ?[,:]|\b(?:tu|vous) |(?:pas|plus) "
        r"|(?:pass|migr|bascul)(?:es?|er|ons) .*(?:à|vers) "
    )

    lead = Marker(
        r"(?:et|mais|aussi|au fait|s'il (?:te|vous) plaît|stp|merci de|bon|en fait|(?:rappelle|souviens)-toi|retiens"
        r"|je pense que)\b ?[,:]? *"
    )
    objection = Marker(r"(?:non|faux|c'est faux) ?[,:] *")
    condition = Marker(r"(?:quand|lorsque|si|avant|après|dans|pour|en|(?:à )?chaque fois|la prochaine fois)\b")
    habit = Marker(r"(?:quand|lorsque|(?:à )?chaque fois que) (?:tu|vous) (?!as|avez|auras|aurez)\w+\b(?! (?:le|la)\b)")
    occasion = Marker(rf"\bsi {_CHANGE} \S|\bavant de (?:committ?er|pousser|merger|déployer|faire un (?:commit|push))")
    changing = Marker(rf"si {_CHANGE} ")
    wish = Marker(
        rf"(?:j'aimerais(?: bien| mieux)?|je préférerais) que (?:tu|vous) {_NE}?"
        r"(?:utilis|écriv|évit|demand|gard|document|arrêt)(?:es|iez) \S"
    )
    reminder = Marker(
        r"^(?:\w+,? ){0,2}(?:(?:rappelle|souviens)-toi|retiens|n'oublie pas)(?: ?: | que | qu')\S+ \S+ \S"
    )
    order = Marker(
        rf"(?:(?:il|tu|on|nous|vous) {_NE}?(?:{_MUST} )?(?:pas )?|{_NE}(?:pas |plus )?)?{_DO} \S|je veux que "
    )
    any_order = Marker(
        r"(?!(?:casse|plante|comme|entre|contre|\w*que|elle)\b)\w{3,}ez? (?:(?:les?|la|une?|sa|son|ses|tou\w+) |l')\S"
    )
    standing = Marker(
        rf"{_DO} (?:toujours|systématiquement) (?!pas\b)\S|toujours {_DO} \S|{_NE}{_DO} (?:plus )?jamais \S",
        rf"(?:ne )?jamais {_DO} \S|(?:il|tu|on|nous|vous) {_NE}?{_MUST} (?:toujours|jamais) \w",
        r"(?:je veux|j'aimerais|je voudrais) que (?:tu|vous) (?:\S+ ){1,2}(?:toujours|jamais) \S",
        r"(?:je préfère (?!(?:le|la|ce|cette|ça|celui|celle|que|une?)\b)"
        r"|(?:j'aimerais|je veux) éviter (?!que|ça|ce))\w",
        rf"(?:on|nous) {_NE}?utilis(?:e|ons) (?:toujours|jamais) \S",
    )
    must = Marker(
        rf"(?!(?:il|elle|ça|cela)\b)(?P<subject>(?:[^\s,]+ ){{1,6}}?){_NE}?(?:doi(?:ven)?t|devrai(?:en)?t) "
        r"(?:toujours|jamais) "
    )
    decided = Marker(
        r"(?:(?:nous avons|on a|j'ai) (?:décidé|convenu) (?:de |d'|que |qu')|décision ?: )\S",
        r"(?:on|nous) n'utilis(?:e|ons) plus \S",
    )
    correction = Marker(r"(?:on utilise|nous utilisons) \S|utilisez? \S+.{0,30}(?:, pas| au lieu de| plutôt que) \S")
    unsure = Marker(
        r"il est interdit d(?:e |')\w+ \S",
        r"utilisez? (?!une? ).{1,50}(?:, pas| au lieu de| plutôt que) \S",
        rf"{_NE}(?:utilise|ajoute|mets|demande)z? (?:pas|plus) (?!(?:le|la|une?)\b)\S|arrêtez? d(?:e |')\w+ \S",
    )
    reversal = Marker(r"utilis(?:e|ons) (?:plutôt \S|.{1,60} à la place)")
    building = Marker(r"(?:ajoute|implémente|crée|fais en sorte|construis)z? ")
    request = Marker(r"(?:donc )?(?:peux-tu|tu peux|pouvez-vous|corrige)\b")

    joint = Marker(r" (?=(?:et|mais) (?:désormais|dorénavant|à partir de|\S+ (?:\S+ )?(?:toujours|jamais))\b)")
    asks_for_a_rule = Marker(
        r"\b(?:crée|fais|ajoute)z? une règle(?: ?:| (?:qui dit|disant) (?:que|de)| pour) "
        r"(?=.{0,40}(?:toujours|jamais))",
        r"\bnouvelle règle ?: ",
    )
    lasting = Marker(
        r"\b(?:désormais|dorénavant|à partir (?:de maintenant|d'aujourd'hui)|à l'avenir"
        r"|la prochaine fois(?! que (?:le|la|l')))"
    )
    each_time = Marker(r"\bchaque fois que (?:tu|vous)\b|\b(?:avant|après) chaque (?:commit|push)")
    sweeping = Marker(r"\b(?:toujours(?! pas)|jamais|chaque)\b")
    ought = Marker(r"\b(?:doi(?:ven)?t|devrai(?:en)?t|devr(?:a|ont))\b")
    hedge = Marker(r"\bpeut-être\b")
    no_rule = Marker(r"\b(?:pour l'instant|pour le moment|cette fois|(?<!d')aujourd'hui|pourquoi|(?<!qui )dit|trop)\b")
    points = Marker(r"\b(?:ça|cela|ceci|cette|cet|ces|ce(?! qu))\b")
    product = Marker(
        r"\b(?:boutons?|page|écran|fenêtre|modale|menu|onglet|formulaire|icône|utilisateurs?|visibles?|masqu\w+"
        r"|affich\w+|clique\w*)\b"
    )
    craft = Marker(
        r"\b(?:utilise[rz]?|moi|commits?|push|branches?|tests?|commentaires?|code|fonctions|variables|dépendances"
        r"|migrations|secrets|mots de passe|production|documentation)\b"
    )
    material = Marker(r"\b(?:résume|traduis|relis|explique|voici|dit|plan|texte|erreur|sortie|ceci)\b")

    everywhere = Marker(
        rf"\b(?:dans|pour|sur) (?:(?:tous|aucun de|chacun de) (?:mes|les|nos)|n'importe quel|aucun) {_PLACE}\b"
    )
    this_project = Marker(rf"\bici\b|\b(?:dans )?ce {_PLACE}\b")
    this_folder = Marker(r"\b(?:dans )?ce (?:paquet|package|dossier|répertoire|module)\b")

    negation = Marker(r"\b(?:jamais|pas|interdit|évitez?)\b")
    choosing = Marker(r"\b(?:utilis(?:e|ez|er|ons)|je préfère)\b")
    filler = Marker(r"\b(?:[nd]'|(?:toujours|plutôt|à la place|ne|le|la|les|on a décidé|nous avons décidé)\b)")

    switched = (
        Marker(
            rf"{_WE} (?:pass|migr|bascul)(?:es?|er|ons) (?:{WHAT} )??(?:de |d'){OLD} (?:à|vers) {NEW}{_FOR}",
            needs="pass|migr|bascul",
        ),
        Marker(rf"{_WE} rempla(?:cer?|çons) {OLD} par {NEW}{_FOR}", needs="rempla"),
        Marker(rf"{_WE} (?:décidé d')?utilis(?:er?|ons) (?:maintenant )?{_INSTEAD}{_FOR}", needs="lieu|place|plutôt"),
        Marker(
            rf"{_WE} (?:n'utilis(?:e|ons) plus|arrêté d'utiliser|abandonn(?:e|ons)) {OLD}{_FOR}",
            needs="plus|arrêté|abandonn",
        ),
    )
    switching = (Marker(rf"(?:utilis(?:ez?|ons) )?{_INSTEAD}{_FOR}", needs="lieu|place|plutôt"),)
