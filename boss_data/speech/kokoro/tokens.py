"""Kokoro's token numbers for the symbols that we spell with."""

MARKER = 0  # starts and ends every utterance

# A symbol's position is its number; "_" holds the place of one that we never use.
_SYMBOLS = (
    "_;:,.!?__—…_()“” _ʣʥʦʨᵝꭧAI_____O_Q_ST__W_Yᵊabcdef_hijklmnopqrstuvwxyzɑɐɒæ__βɔɕç_ɖðʤə_ɚɛɜ_"
    "_ɟ_ɡ______ɥ_ɨɪʝ______ɯɰŋɳɲɴø_ɸθœ__ɹ_ɾɻ_ʁɽʂʃʈʧ_ʊʋ_ʌɣɤ_χʎ___ʒʔ_______ˈˌː___ʰ_ʲ____↓_→↗↘___ᵻ"
)
TOKENS = {symbol: number for number, symbol in enumerate(_SYMBOLS) if symbol != "_"}
