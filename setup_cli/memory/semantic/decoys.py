"""Sentences about nothing that anyone would search for. How near a query comes to them is what chance alone gives.

To a model, any two texts in a language that it does not know look alike, and some models find all texts alike.
"""

DECOYS = (
    "The old woman sold us a basket of pears on the way to the lake.",
    "Why does his grandfather always paint the fence when it is windy?",
    "La anciana nos vendió una cesta de peras en el camino del lago.",
    "¿Por qué su abuelo siempre pinta la valla cuando hace viento?",
    "A senhora nos vendeu uma cesta de peras no caminho para o lago.",
    "Por que o avô dele não pinta a cerca quando está ventando?",
    "La vieille dame nous a vendu un panier de poires sur le chemin du lac.",
    "Pourquoi est-ce que son grand-père peint les volets quand il y a du vent ?",
    "La vecchia signora ci ha venduto un cesto di pere sulla strada del lago.",
    "Qual è il motivo per cui suo nonno dipinge lo steccato quando c'è vento?",
    "Die alte Frau hat uns auf dem Weg zum See einen Korb Birnen verkauft.",
    "Warum streicht sein Großvater den Zaun immer, wenn es windig ist?",
    "Старушка продала нам корзину груш по дороге к озеру.",
    "Почему его дедушка всегда красит забор, когда дует ветер?",
    "老奶奶在去湖边的路上卖给我们一篮梨。",
    "为什么他的爷爷总是在刮风的时候刷篱笆？",
    "湖へ行く途中で、おばあさんが梨をひとかご売ってくれました。",
    "どうして彼の祖父は風の強い日に塀を塗るのですか。",
    "할머니가 호수로 가는 길에 우리에게 배 한 바구니를 팔았다.",
    "왜 그의 할아버지는 바람이 불 때마다 울타리를 칠합니까?",
)
