from engines.i18n import N_

KIND, TITLE, DRIVER = "workstation", N_("Local model, measured on the workstation"), "engines.terminals.workstation"
