"""Japanese. The verb comes last, so most markers look to the end of the sentence."""

from setup_cli.memory.statements.languages.language import NEW, OLD, Language, Marker

_END = r"[ねよ]?\W*$"
_ORDER = rf"(?:[てで](?:ください|下さい|[ほ欲]しい)?|こと|ましょう|ように|お願いします|禁止)(?:です)?{_END}"
_ALWAYS = r"(?:(?<![非正異通日])常に|いつも|毎回|絶対に?|決して|二度と|原則)"
_PLACE = r"(?:プロジェクト|リポジトリ|レポ)"
_CHANGE = r".{1,30}(?:変更し|修正し|追加し|削除し|触っ|変え)た(?:ら|場合|とき|時)"
_WHAT = r"(?:(?P<what>[\u30a0-\u9fff]{2,15})(?:を|は|には?)、?)?"
_DONE = r"(?:し?ました|し?ます|した|(?:する|る)ことにし(?:ました|た))\W*$"


class Japanese(Language):
    signs = Marker(r"[\u3040-\u30ff]")

    lead = Marker(r"(?:あと|それと|また|ちなみに|それから|覚えて(?:おいて)?(?:ください)?)[、,：:] *")
    objection = Marker(r"(?:いいえ|いや|違う|違います)[、,] *")
    condition = Marker(r".{1,40}(?:ときは?|時は?|場合は?|前には?|際は?|では|たら|なら)[、,]")
    habit = Marker(r".{0,30}(?:書く|コミットする|追加する|変更する|扱う|作る)(?:とき|時|際)")
    occasion = Marker(rf"^{_CHANGE}|(?:コミット|プッシュ|マージ|リリース)(?:する|の)?前")
    changing = Marker(_CHANGE)
    wish = Marker(
        rf".+(?:使って|書いて|避けて|ないで)(?:[ほ欲]しい(?:です)?|(?:くれる|もらえる)と(?:嬉し|うれし|助か).*){_END}"
    )
    reminder = Marker(r"^(?:覚えて(?:おいて)?|忘れないで)(?:ください)?[：:、].{5}|.{5}ことを(?:覚えて|忘れないで)")
    order = Marker(rf".+{_ORDER}", rf".+(?:使います|使う|にします|にする){_END}")
    standing = Marker(
        rf".*{_ALWAYS}.+{_ORDER}",
        # By itself 必ず only stresses a request.
        rf".*(?:前|とき|時|際|後)[にはも]*、?必ず.+{_ORDER}"
        rf"|.*必ず.+(?:こと|ようにして(?:ください)?|を使って(?:ください)?){_END}",
        rf".+(?:を使うの|のほう|の方)が好(?:き|み)(?:です)?{_END}|.+は避けたい(?:です)?{_END}",
    )
    must = Marker(rf"(?P<subject>[^、]{{2,20}}?)は、?(?:{_ALWAYS}|必ず).+(?:べき|なければ|ては(?:いけ|なら))")
    decided = Marker(
        rf".+(?:ことに(?:しました|した|なりました|決めました|決めた)|に決めました|に決定しました){_END}",
        r".*もう.*使(?:いません|わない)\W*$",
    )
    correction = Marker(r".+(?:ではなく|じゃなくて?).+を使")
    unsure = Marker(
        rf".+(?:ではなく|じゃなくて?|の代わりに).+を使.*{_ORDER}",
        r".{2,}(?:使わないで|入れないで|書かないで|のはやめて)",
        rf".*必ず.+{_ORDER}",
    )
    complaint = Marker(r".*(?:いつも|毎回|常に|たびに|度に)[^、]*(?:ので|から|けど|のですが)")
    building = Marker(r".*(?:追加|実装|作成)して")

    asks_for_a_rule = Marker(r"(?:新しいルール|ルールを追加(?:して)?|ルールとして)[：:、] *")
    lasting = Marker(r"今後(?!の)は?|これからは|今度からは?|次回?からは?|以後は?")
    each_time = Marker(r"(?:変更|修正|追加|コミット|プッシュ)(?:する|の)(?:たび|度)に")
    sweeping = Marker(rf"{_ALWAYS}|必ず|すべての|全ての")
    ought = Marker(r"べき|なければ|必須")
    hedge = Marker(r"かもしれ|たぶん|多分")
    no_rule = Marker(
        r"今回|とりあえず|一旦|いったん|今は|今日|まだ|なぜ|どうして|なんで|と書いて|失敗する|エラーにな|ので\W*$"
        r"|[ていまで]すか\W*$"
    )
    points = Marker(r"[こそあ]の|[こそ]れ(?!から|と)|上記|[こそ]う[しい]")
    product = Marker(r"ボタン|画面|ページ|モーダル|ダイアログ|メニュー|アイコン|ユーザー|表示|クリック")
    craft = Marker(
        r"使[っわうい]|コミット|プッシュ|ブランチ|テスト|コメント|コード|関数|変数|依存|マイグレーション|本番"
        r"|ドキュメント|日本語|英語"
    )
    material = Marker(r"要約|翻訳|説明|以下(?!のルール)|次の(?!ルール)|エラー|ログ|計画")

    everywhere = Marker(rf"(?:すべて|全て|全部|ど)の{_PLACE}(?:でも|では|で)?")
    this_project = Marker(rf"この{_PLACE}(?:では|で)?|ここでは")
    this_folder = Marker(r"この(?:パッケージ|フォルダー?|ディレクトリ|モジュール)(?:では|で)?")

    negation = Marker(r"ない(?:で|こと)|ません|禁止|てはいけない")
    choosing = Marker(r"使(?:って|わ|う|い|用して|用し)")
    filler = Marker(rf"{_ALWAYS}|必ず|ください|下さい|こと|[をは]|して|し(?=ない)")

    switched = (
        Marker(rf"{_WHAT}{OLD} ?から ?{NEW} ?[にへ](?:移行|切り替え|乗り換え|変更){_DONE}"),
        Marker(rf"{_WHAT}{OLD} ?(?:ではなく|の代わりに)、? ?{NEW} ?を使(?:います|うことにし(?:ました|た))\W*$"),
        Marker(rf"{_WHAT}(?=.*もう)(?:もう)?{OLD} ?[はを](?:もう)?使(?:いません|わない|っていません)\W*$"),
    )
    switching = (Marker(rf"{_WHAT}{OLD} ?(?:ではなく|の代わりに)、? ?{NEW} ?を使.*{_ORDER}"),)
