"""The English of the file formats, the libraries and the jobs that a page may show, listed for translation.

`%(number)s` and `%(limit)s` stand for whole numbers, `%(part)s` for words that may be listed here too, and any other
name for text that is shown as it is. The first pattern that fits is used.
"""

from django.utils.translation import gettext_noop as _

SENTENCES = [
    # The notes and doubts of an import's preview
    _("Each line was read as one message, but “%(sign)s” may separate columns."),
    _("Row %(row)s (%(cells)s) was taken for a heading, but may be a message."),
    _("Row %(row)s (%(cells)s) was taken for a header, but may be an example."),
    _("Two columns are called “%(name)s”; the first was read."),
    _("“%(name)s” was read as the messages, but “%(other)s” may be."),
    _("No column was read as the intents. If “%(name)s” holds them, choose it."),
    _("“%(name)s” was read as the intents, but may hold something else."),
    _("“%(name)s” was read, but the zip holds several files: %(names)s."),
    _("The sheet “%(name)s” was read, but “%(other)s” may hold utterances too."),
    _("Read the sheet “%(name)s”, and passed over: %(names)s."),
    _("Passed over the title above row %(row)s: “%(title)s”."),
    _("Passed over line %(row)s, as Rasa does: it does not start with a dash."),
    _("Passed over the pairs that have a deleted text: %(number)s."),
    _("Passed over rows that have no text"),
    _("Passed over entity marks that lie outside their text"),
    _("%(part)s: row %(rows)s and %(number)s more."),
    _("%(part)s: row %(rows)s."),
    _("And %(number)s more notes."),
    _("This is Watson's file of entities: it holds values and synonyms, and no utterances."),
    # Why a file cannot be read
    _("The file is empty."),
    _("The file holds no utterances."),
    _("The file has a header but no utterances."),
    _("This is neither text nor a kind of file that Intentloom reads. Save it as CSV or XLSX."),
    _("This is a web page or an XML file. Save its table as CSV or XLSX."),
    _("This is Rasa's old Markdown format. Convert it with “rasa data convert nlu”."),
    _("Line %(row)s is not valid %(encoding)s. Choose the file's encoding."),
    _("The file is damaged or incomplete: %(detail)s."),
    _("The file is protected by a password. Save it without one."),
    _("The file is larger than the limit of %(number)s MB. Split it in parts."),
    _("Unzipped, the file is larger than the limit of %(number)s MB."),
    _("The file has more than %(number)s %(part)s, which is the limit."),
    _(
        "There are %(number)s different intents, and the limit is %(limit)s. Check that the right column was read as "
        "the intent."
    ),
    _("rows"),
    _("lines"),
    _("columns"),
    _("cells"),
    _("Row %(row)s: the text has %(number)s characters; the limit is %(limit)s."),
    _("Row %(row)s: the intent's name has %(number)s characters; the limit is %(limit)s. Is this the right column?"),
    _(
        "Row %(row)s has %(number)s cells where the table has %(limit)s. Put double quotes around a text that "
        "contains a %(sign)s, or choose another separator."
    ),
    _("Row %(row)s: %(part)s."),
    _('a double quote is not closed, or text follows it. Inside a quoted text, write a quote as ""'),
    _("a cell is longer than the limit of %(number)s characters, or a quote is not closed"),
    _("No column holds the messages. The columns are: %(names)s."),
    _("The column of messages, “%(name)s”, is empty."),
    _("“%(name)s” cannot hold both the messages and the intents."),
    _("The sheet “%(name)s” is empty."),
    _("The workbook is empty."),
    _(
        "The workbook is damaged, or needs more than the limit of %(number)s MB to open. Delete any stray cells far "
        "from the table, or save the sheet as CSV."
    ),
    _("The workbook cannot be opened: %(part)s."),
    _("it is protected by a password"),
    _("it is damaged, or is not a workbook (%(detail)s)"),
    _("The zip file is not a workbook or a bot that Intentloom reads, and holds no table."),
    _("The zip file uses an unusual compression. Zip it again with the standard one."),
    _("The JSON file has no list of utterances. Its keys are: %(names)s."),
    _("%(part)s is not valid JSON at line %(row)s, column %(column)s: %(detail)s."),
    _("The file"),
    _("The bot's file"),
    _("The file is not valid YAML at line %(row)s: %(detail)s."),
    _("This YAML file has no “nlu” list. Rasa keeps its examples in data/nlu.yml."),
    # What an export had to change or leave out
    _("Tabs, line breaks and control characters become spaces"),
    _("Control characters become spaces"),
    _("%(platform)s does not allow this %(part)s name"),
    _("intent"),
    _("entity"),
    _("Longer than %(number)s characters"),
    _("Longer than a cell can hold"),
    _("Nothing is left of the text"),
    _("Out of scope, which this %(platform)s file has no place for"),
    _("Has no intent"),
    _("Repeats another example"),
    _("Also under another intent"),
    _("Past the number of examples that %(platform)s takes"),
    _("The language is not known, and is given as English"),
    _("These synonyms name no entity"),
    _("Entities that overlap, or that the project lacks, lose their marks"),
    _("Entities that overlap, or hold brackets, lose their marks"),
    _("Entities that overlap, or cut a word, lose their marks"),
    _("Entities that overlap, or stand among brackets, lose their marks"),
    _("The intent has no parameter for an entity, which loses its mark"),
    _("Dialogflow would read these brackets as an entity, so a space parts them"),
    _("Rasa would read these brackets as an entity, so a space parts them"),
    _("Watson would read this @ as an entity"),
    _("fastText would read this word as a label"),
    _("Lex keeps braces for slots"),
    _("Lex allows no examples in its fallback intent"),
    _("Names a slot that its intent does not have"),
    _("This intent stays in the bot, but has no examples left"),
    _("A new intent, which the bot has no answer for yet"),
    _("The bot's dialog knows this intent by its old name"),
    # Why an export cannot be written
    _("%(platform)s takes %(limit)s intents at most, not %(number)s."),
    _("CLU takes %(limit)s entities at most, not %(number)s."),
    _("Watson takes files of 10 MB at most, and these examples need more."),
    _("No utterance has an intent that %(platform)s can take, so there is nothing to write."),
    _(
        "This is not a bot's file that can be updated. Those are: Rasa NLU YAML, a Watson skill's JSON, a Dialogflow "
        "ES agent's zip, a CLU project's JSON and a Lex V2 bot's zip."
    ),
    _(
        "This Rasa file cannot be edited in place: it needs its examples one to a line, without YAML aliases. Export "
        "a new Rasa file instead."
    ),
    # Why a job failed
    _(
        "The sentence model %(name)s could not be downloaded from Hugging Face (%(detail)s). Check its name and the "
        "connection, name a local folder that holds it, or use words only."
    ),
    _("There is no sentence model at %(name)s: it is not a folder."),
    _("The sentence model %(name)s cannot be used: %(detail)s."),
    _("The sentence model %(name)s could not be loaded (%(detail)s). Delete %(folder)s to prepare it again."),
    _(
        "The sentence model %(name)s could not be prepared in %(folder)s: %(detail)s. INTENTLOOM_MODEL_DIR can name "
        "another folder."
    ),
    _("Validation needs at least two intents with two different utterances each."),
    _("The worker stopped %(number)s times during this job. It may be short of memory or disk space."),
    _("The database failed %(number)s times during this job. Its disk may be full."),
    _("The rows of this import were erased before it ran. Import the file again."),
    _("The cause went with some erased utterances."),
]
