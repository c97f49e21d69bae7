.PHONY: corpus

corpus: all ## run real programs, and print each wait beside the program's own first step (ONLY=REGEX)
	@BUILD='$(abspath $(BUILD))' tests/corpus/corpus '$(ONLY)'
