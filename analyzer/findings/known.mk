# The table of known causes, which the command looks for in share/firstcall beside its bin.

KNOWN_CAUSES := $(BUILD)/share/firstcall/causes.yaml

$(KNOWN_CAUSES): analyzer/findings/known/causes.yaml
	@mkdir -p $(@D)
	cp $< $@

$(ANALYZER): | $(KNOWN_CAUSES)
