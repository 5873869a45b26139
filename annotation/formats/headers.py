"""What a column's name says about it, in the languages that people commonly work in."""

import re
import unicodedata
from functools import lru_cache


def words(name: str) -> list[str]:
    """The words of a name, without case, accents, digits or punctuation: `userQuestion_2` gives user, question."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("(s)", "")
    plain = "".join(c for c in unicodedata.normalize("NFKD", spaced.casefold()) if not unicodedata.combining(c))
    return re.findall(r"[^\W\d_]+", plain)


def _ranked(names: str) -> dict[str, int]:
    return {word: rank for rank, word in reversed(list(enumerate(words(names))))}


# Likeliest first: of two columns that both qualify, the one named by the earlier word wins.
TEXT = _ranked("""
    text utterance texte texto testo tekst énoncé question query message sentence phrase example verbatim
    requête demande exemple pregunta mensaje frase consulta enunciado ejemplo pergunta mensagem exemplo
    frage nachricht satz äußerung anfrage beispiel domanda messaggio richiesta esempio vraag bericht zin uiting
    pytanie wiadomość wypowiedź metin soru mesaj fråga meddelande spørgsmål teks pertanyaan pesan
    текст вопрос сообщение фраза запрос питання κείμενο ερώτηση نص النص سؤال السؤال رسالة الرسالة טקסט שאלה
    文本 问题 問題 句子 语料 消息 用户问题 テキスト 発話 質問 文章 メッセージ 텍스트 문장 질문 발화 메시지
    fragen nachrichten domande messaggi frasi vragen mensagens queries usersays
    request input expression prompt content contenu body msg inquiry transcript
""")
INTENT = _ranked("""
    intent intention intención intenção intento intenzione intentie absicht intencja niyet avsikt hensigt
    интент намерение намір πρόθεση نية النية כוונה 意图 意圖 意図 インテント 의도 인텐트 intenciones intenções
    label étiquette etiqueta etichetta etykieta etiket rótulo метка 标签 標籤 ラベル 라벨 레이블
    category catégorie categoría kategorie kategoria kategori категория الفئة 类别 分类 分類 カテゴリ カテゴリー 분류
    categories class classe clase klasse класс classification cats topic thème tema thema тема motif motivo tag target
""")
GUESS = _ranked("""
    predicted prediction pred detected matched recognized recognised guess guessed top nlu bot model
    prédite prédit détectée détecté reconnue predicha detectada prevista erkannt erkannte rilevato
""")
SCORE = _ranked("confidence score probability proba conf confiance confianza confiança konfidenz confidenza")
TRUTH = _ranked("true gold golden correct corrected expected actual ground truth attendue attendu vraie corrigée")
TITLE = _ranked("""
    report export exported extract list log dataset corpus verbatim messages questions utterances
    rapport extraction liste informe lista bericht relatório elenco
""")
# Words that stand beside those above without changing their meaning.
_FILLER = _ranked("""
    user customer client visitor training sample raw original name display data main full the of
    utilisateur nom de du la l d usuario cliente nombre del nome do utente kunde kunden benutzer klant
""")
_OTHER = _ranked("""
    id index no n date time timestamp created at lang language langue idioma sprache channel canal source session
    conversation answer response réponse respuesta antwort comment commentaire note split fecha datum heure
""")
_KNOWN = TEXT | INTENT | GUESS | SCORE | TRUTH | _FILLER | _OTHER
_LONGEST_NAME = 60


@lru_cache(maxsize=4096)
def _stems(name: str) -> tuple[str, ...]:
    return tuple(word if word in _KNOWN else word.removesuffix("s") for word in words(name))


def stems(name: str) -> tuple[str, ...]:
    return _stems(name) if len(name) <= _LONGEST_NAME else ()


def mentions(name: str, vocabulary: dict[str, int]) -> bool:
    return any(stem in vocabulary for stem in stems(name))


def is_known(name: str) -> bool:
    """Whether the name is made of the words of headers alone, as a message seldom is."""
    found = stems(name)
    return all(stem in _KNOWN for stem in found) and any(stem not in _FILLER for stem in found) and "?" not in name


def text_rank(name: str) -> tuple[int, ...] | None:
    """How well the name suits the column of texts, lowest best; None if it does not."""
    if mentions(name, INTENT) or mentions(name, GUESS):
        return None
    return _rank(name, TEXT)


def intent_rank(name: str) -> tuple[int, ...] | None:
    """The same for the column of intents. People's labels come before a bot's guesses."""
    if name.casefold() in ("prediction", "predicted") or stems(name) in (("intent", "id"), ("label", "id")):
        return (1, 1, len(INTENT))
    rank = _rank(name, INTENT)
    return rank and (rank[0], mentions(name, GUESS) - mentions(name, TRUTH), rank[1])


def _rank(name: str, vocabulary: dict[str, int]) -> tuple[int, int] | None:
    ranks = [vocabulary[stem] for stem in stems(name) if stem in vocabulary]
    if not ranks or mentions(name, SCORE) or mentions(name, _OTHER):
        return None
    return (not is_known(name), min(ranks))
