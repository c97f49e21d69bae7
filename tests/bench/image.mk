# `make bench-image`, which `make bench` ends with.

.PHONY: bench-image
bench-image: $(if $(PREBUILT),,all slow-mount) ## time real starts on a slow mount, bare and from an image
	@BUILD='$(abspath $(BUILD))' tests/bench/image.sh
