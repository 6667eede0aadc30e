from engines.i18n import N_

KIND, TITLE, DRIVER = "manual", N_("Operated by hand"), "engines.models.manual"
