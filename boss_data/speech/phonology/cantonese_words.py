"""Colloquial Cantonese readings that ToJyutping misses, because they depend on the words around them."""

from boss_data.speech.phonology.characters import Lexicon, simplified

_NUMBER = "一二兩三四五六七八九十百千幾半"
_ENTRIES = {
    "呢$": "ne1",
    f"呢(?=[{_NUMBER}個啲度排條件本間次種位隻張部份邊陣套架樣])": "ni1",
    "(?<![憂抑濃])郁(?![悶郁金])": "juk1",
    "(?<=瞓)着|(?<=瞓[唔得])着": "zoek6",
    "(?<![跟接隨沿])着(?=[咩乜衫褲鞋裙襪件對條])": "zoek3",
    "(?<![往遣重折])返(?![回還修航程鄉])|返(?=鄉下)": "faan1",
    "(?<=[睇諗試問等教曬晒行練讚傾講聽玩唞搵學飲幫望息慮])下(?![次午晝面邊年來去]|一|個?(?:星期|禮拜|月))": "haa5",
    f"(?<=[唔搵見睇執攞搶考收])到(?![底處達期時而]|[{_NUMBER}]+點)": "dou2",
    "(?<=[個晝咗完緊])(?<![邊呢嗰]個)會$|(?<=燈)會(?=[真好嘅]|$)": "wui2",
    "(?<![時空期之民世中])間(?=[房屋舖鋪]|酒店|公司|餐廳|學校)": "gaan1",
    "(?<![完變造構形達組贊養])成(?=[身晚日個世班])": "seng4",
    "(?<![即假致促迫行大天])使(?=[多少晒咗錢乜唔])": "sai2",
    "(?<=[日天放請病年])假(?![嘅的話如設裝扮])": "gaa3",
    f"(?<![競戰鬥抗力紛])爭(?=[{_NUMBER}啲你我佢好])": "zaang1",
    "(?<=[啲張嘅影幅])相(?![信關同似反對處當應比差遇識互])": "soeng2",
    "(?<=[敢唔未])上(?![面邊次個年晝午])": "soeng5",
    "(?<=[網樓])上(?=[課面邊買有嘅])": "soeng6",
    "(?<=[好咁太幾])近(?![期排日年來視代])|(?<![附最])近(?=屋企|啲)": "kan5",
    "(?<=[個阿乖])女(?=[嘅係都就好仲同]|$)": "neoi2",
    f"(?<![{_NUMBER}呢嗰邊各品某每])種(?=[啲花菜樹咗])": "zung3",
    "(?<![修制簽擬預裝校增])訂(?![婚正立單閱明])": "deng6",
    "(?<![日月侵腐])蝕": "sit6",
    "(?<![乘靜打端])坐(?![標落騎鎮])": "co5",
    "(?<!塗)抹(?![殺煞黑茶])": "maat3",
    "背(?=[書誦熟完]|生字|單詞)": "bui6",
    "數(?=錢|下|唔)": "sou2",
    "咪(?=.+囉$)": "mai6",
    "(?<=出)面(?![調解幫])": "min6", "頂(?=唔|得|住)": "ding2", "頂(?=帽)": "deng2", "(?<=[咗一兩幾])轉(?=山|$)": "zyun3",
    "(?<=[食用得])剩": "zing6", "拮(?!据)": "gat1", "(?<=[麵間])[舖鋪](?![仔頭位])": "pou2",
}  # fmt: skip
# A lexicon matches simplified text, but Cantonese is easier to read in the script that it is mostly written in.
LEXICON = Lexicon({simplified(pattern): readings for pattern, readings in _ENTRIES.items()})
