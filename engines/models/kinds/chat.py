from engines.i18n import N_

KIND, TITLE, DRIVER = "chat", N_("OpenAI-compatible API"), "engines.models.served.openai_style"
