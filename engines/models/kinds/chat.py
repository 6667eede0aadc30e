from engines.i18n import N_

KIND, TITLE, DRIVER = "chat", N_("Chat API"), "engines.models.chat"
