"""Each setting declared once. Keywords, flags, formula options, the settings sheet and the docs come from here."""
