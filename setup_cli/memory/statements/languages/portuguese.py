"""Portuguese."""

from setup_cli.memory.statements.languages.language import NEW, OLD, PURPOSE, WHAT, Language, Marker, Words

_AR = (
    r"(?:us|utiliz|execut|rod|adicion|evit|apag|apagu|delet|modific|modifiqu|alter|pergunt|test|deix|cri|instal|salv"
    r"|document|coment|revis|verific|verifiqu|ignor|nome|assin|atualiz|mud|explic|expliqu|edit|import|format|avis"
    r"|commit|coloc|coloqu|envi|valid|trabalh|fal)"
)
_ER = r"(?:escrev|respond|remov|inclu|mex|sub|corr)"
_DO = rf"(?:me )?(?:{_AR}(?:e|a|ar)|{_ER}(?:a|e|er|ir)|faça|faz|fazer|mantenha|manter|siga|prefira|peça)"
# "Nunca use" forbids, and "nunca usa" complains.
_DO_NOT = rf"(?:me )?(?:{_AR}(?:es?|ar)|{_ER}(?:as?|er|ir)|faças?|fazer)"
_MUST = r"(?:(?:você |a gente |se )?(?:deve|deveria)|devemos|deves|deveríamos|temos (?:que|de)|é preciso)"
_NEVER = r"(?:nunca|jamais)(?: mais)?"
_PLACE = r"(?:projetos?|repos?|repositórios?)"
_CHANGE = r"(?:você )?(?:mexer|alterar|mudar|modificar|editar|adicionar|remover|tocar)"
_MOVED = (
    r"(?:nós )?(?:(?:mud|migr|troc|pass)amos|movemos|estamos (?:mudando|migrando|trocando|movendo)"
    r"|vamos (?:mudar|migrar|trocar|mover))"
)
_INSTEAD = rf"{NEW} (?:em vez|ao invés|no lugar) d[eoa] {OLD}"
_FOR = rf"(?: (?:para|como) {PURPOSE})?(?:\W*$|(?:[,;]| porque)(?!.*\b(?:mas|só|exceto)\b) )"


class Portuguese(Language):
    signs = Words(
        "sempre nunca jamais agora diante frente próxima não você que um uma de em os use usar usamos prefiro"
    )
    cues = Marker(
        r"sempre|nunca|jamais|amos |emos |imos |decid|decisão|regra|a partir|diante|daqui|futuro|vez|quando|invés|lugar"
        r"|(?:antes|depois) de|\bse |queria|gostaria|prefer|prefiro|evitar|lembre|esqueça|proibido|pare de|melhor|não"
        r"|projeto|repo|(?:errado|incorreto)[,:]"
    )

    lead = Marker(r"(?:e|mas|além disso|também|por favor|aliás|ah|lembre(?:-se)?(?: de)?(?: que)?|acho que)\b[,:]? *")
    objection = Marker(r"(?:não|errado|incorreto)[,:] *")
    condition = Marker(r"(?:quando|se|antes de|depois de|ao|em|n[oa]s?|nest[ea]|para|sempre que|toda vez que)\b")
    habit = Marker(r"(?:sempre que|toda vez que|quando) (?:você )?(?!terminar|acabar)\w+[aei]r\b(?! (?:o|a|isso)\b)")
    occasion = Marker(
        rf"\bse {_CHANGE} \S|\b(?:antes|depois) de (?:(?:fazer|dar) (?:o |um )?(?:commit|push|merge|deploy)|commitar)"
    )
    changing = Marker(rf"se {_CHANGE} ")
    wish = Marker(rf"(?:eu )?(?:queria|gostaria|preferia|preferiria) que você (?:não )?(?:{_AR}a|{_ER}[ei])sse \S")
    reminder = Marker(
        r"^(?:\w+,? ){0,2}(?:lembre(?:-se)?|não (?:se )?esqueça)(?::|(?: de)? que)(?! eu pedi) \S+ \S+ \S"
    )
    order = Marker(rf"(?:(?:não )?{_MUST} |vamos )?{_DO} \S|não {_DO_NOT} \S|usa(?:re)?mos \S|quero que \w")
    any_order = Marker(
        r"(?!(?:falha|quebra|trava|aparece|está|para|sobre|desde|entre|que|ele|ela|você)\b)"
        r"\w{3,}[ae] (?:[oa]s?|uma?|tod[ao]s?) \S"
    )
    standing = Marker(
        rf"{_DO} sempre \S|sempre {_DO} \S|{_NEVER} {_DO_NOT} \S",
        rf"(?:você |nós |a gente )?(?:sempre|{_NEVER}) {_MUST} \w|{_MUST} (?:\w+ )?(?:sempre|{_NEVER}) \w",
        rf"(?:eu )?(?:quero|gostaria|prefiro) que (?:você )?(?:sempre|{_NEVER}) \w|(?:sempre|nunca) usamos \S",
        r"(?:eu )?(?:prefiro (?!(?:o|a|ess[ae]|est[ae]|isso|que|uma?)\b)|(?:gostaria de|quero) evitar (?!que|iss))\w",
    )
    must = Marker(
        r"(?P<subject>(?:[^\s,]+ ){1,6}?)"
        r"(?:(?:sempre|nunca) (?:devem?|deveriam?|precisam?)|(?:devem?|deveriam?) (?:\w+ )?(?:sempre|nunca)) "
    )
    decided = Marker(r"(?:nós )?(?:decidimos|combinamos|decidi|ficou decidido|decisão:|não usamos mais) \S")
    correction = Marker(r"(?:aqui )?(?:não )?usamos \S|us[ea] \S+.{0,30}(?:, não| (?:em vez|ao invés) d[eoa]) \S")
    unsure = Marker(
        r"(?:é|está|fica) proibido \w+r \S",
        r"(?:us[ea]|utilize) (?!uma? ).{1,50}(?:, não| (?:em vez|ao invés) d[eoa]) \S",
        r"não (?:use|utilize|adicione|coloque|me pergunte) (?!(?:o|a|uma?)\b)\S|pare de \w+r \S",
    )
    reversal = Marker(r"melhor usar \S|(?:use|vamos usar) .{1,60} no lugar")
    complaint = Marker(r"sempre \w+a (?:muit[oa]s?|errado)\b")
    building = Marker(r"(?:adicione|implemente|crie|faça com que|construa) ")
    request = Marker(r"(?:então )?(?:(?:você )?pode|corrija|conserte)\b")

    joint = Marker(r" (?=(?:e|mas) (?:sempre|nunca|a partir de agora|lembre)\b)")
    asks_for_a_rule = Marker(
        r"\b(?:crie|cria|faça|adicione) uma regra(?::| (?:de que|dizendo que|para)) (?=sempre|nunca|não )",
        r"\bnova regra: ",
    )
    lasting = Marker(
        r"\b(?:a partir de (?:agora|hoje)|de agora em diante|daqui (?:em diante|pa?ra (?:a )?frente)|no futuro"
        r"|[dn]a próxima vez(?! que (?:o|a|um)\b))"
    )
    each_time = Marker(rf"\b(?:sempre|toda vez|cada vez) que {_CHANGE}\b|\b(?:antes|depois) de cada (?:commit|push)")
    sweeping = Marker(r"\b(?:sempre|nunca|jamais|cada)\b")
    ought = Marker(r"\b(?:devem?|deveriam?|precisam?)\b")
    hedge = Marker(r"\b(?:talvez|quem sabe)\b")
    no_rule = Marker(r"\b(?:por enquanto|por agora|des[ts]a vez|(?<!partir de )hoje|ainda|por que|diz|disse|demais)\b")
    points = Marker(r"\b(?:[nd]?(?:is[st]o|ess[ae]s?|estes?))\b(?<!vez disso)|\bassim\W*$")
    product = Marker(
        r"\b(?:botão|botões|página|tela|janela|modal|menu|aba|formulário|ícone|usuários?|visíve\w+|ocult\w+|exibi\w+"
        r"|mostrar|clicar)\b"
    )
    craft = Marker(
        r"\b(?:us[ae]r?|utiliz\w+|me|commits?|push|branch|testes?|comentários?|código|funções|variáveis|dependências"
        r"|migrações|segredos|senhas|produção|documentação)\b"
    )
    material = Marker(r"\b(?:resuma|traduza|revise|explique|diz|plano|texto|erro|saída|isto|isso)\b")

    everywhere = Marker(
        rf"\b(?:em|para) (?:(?:todos os|nenhum dos|qualquer um dos)(?: meus| nossos)?|qualquer|nenhum) {_PLACE}\b"
    )
    this_project = Marker(rf"\baqui\b|\b[nd]?es[ts]e {_PLACE}\b")
    this_folder = Marker(r"\b[nd]?es[ts][ae] (?:pacote|pasta|diretório|módulo)\b")

    negation = Marker(r"\b(?:nunca|jamais|proibido|evite|não)\b(?!,)")
    choosing = Marker(r"\b(?:use|usa|usar|usamos|utilize|utilizar|prefiro)\b")
    filler = Marker(r"(?<!\S)(?:sempre|por favor|melhor|vamos|no lugar|os?|as?|decidimos)\b")

    switched = (
        Marker(rf"{_MOVED} (?:{WHAT} )??d[eoa] {OLD} para (?:[oa] )?{NEW}{_FOR}", needs=" para "),
        Marker(
            rf"(?:nós )?(?:substituímos|trocamos) (?:[oa] )?{OLD} (?:por|pel[oa]) {NEW}{_FOR}",
            needs="substituímos|trocamos",
        ),
        Marker(rf"(?:(?:agora )?usa(?:re)?mos|(?:vamos|decidimos) usar) {_INSTEAD}{_FOR}", needs="vez|invés|lugar"),
        Marker(
            rf"(?:nós )?(?:não usamos mais|já não usamos|(?:paramos|deixamos) de usar) (?:[oa] )?{OLD}{_FOR}",
            needs="mais|já não|de usar",
        ),
    )
    switching = (Marker(rf"(?:us[ea] )?{_INSTEAD}{_FOR}", needs="vez|invés|lugar"),)
