# Installing, and making the tarball. Any of these folders may have spaces in its name.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
LDCONFIG ?= ldconfig

# The man page and the completion come from halo's own help. In a cross build, name an emulator's
# command here, or a native build of the same source.
RUN_HALO ?= $(BUILD)/halo

PACKAGES += git g++ mandoc

.PHONY: install uninstall dist

$(BUILD)/help.tsv: tools/manual/describe $(BUILD)/halo
	$< $(RUN_HALO) >$@

$(BUILD)/halo.1: tools/manual/man-page.awk $(BUILD)/help.tsv
	awk -v version=$(VERSION) \
		-v date="$$(date -u -d "@$${SOURCE_DATE_EPOCH:-$$(date +%s)}" +%F)" -f $^ >$@

$(BUILD)/halo.bash: tools/manual/completion.awk $(BUILD)/help.tsv tools/manual/completion.bash
	{ awk -f $< $(BUILD)/help.tsv && cat $(lastword $^); } >$@

staged = $(call quoted,$(DESTDIR)$(1))
MAN_PAGE = $(call staged,$(DATADIR)/man/man1/halo.1)
COMPLETION = $(call staged,$(DATADIR)/bash-completion/completions/halo)
PKG_CONFIG_FILE = $(call staged,$(LIBDIR)/pkgconfig/halo.pc)
MANUAL = $(call staged,$(DATADIR)/doc/halo)
MANUAL_PAGES := README.md CHANGELOG.md $(wildcard docs/*)

# The loader finds a new library in a system folder only once its cache knows of it.
REFRESH_LOADER = $(if $(DESTDIR),,$(LDCONFIG) 2>/dev/null || true)

install: all $(BUILD)/halo.1 $(BUILD)/halo.bash
	install -D $(BUILD)/halo $(call staged,$(BINDIR)/halo)
	install -D $(BUILD)/$(SONAME) $(call staged,$(LIBDIR)/$(SONAME))
	ln -sf $(SONAME) $(call staged,$(LIBDIR)/libhalo.so)
	install -Dm644 src/halo.h $(call staged,$(INCLUDEDIR)/halo.h)
	install -Dm644 $(BUILD)/halo.1 $(MAN_PAGE)
	install -Dm644 $(BUILD)/halo.bash $(COMPLETION)
	tools/pkg-config-file $(VERSION) $(call quoted,$(INCLUDEDIR)) $(call quoted,$(LIBDIR)) | \
		install -Dm644 /dev/stdin $(PKG_CONFIG_FILE)
	for page in $(MANUAL_PAGES); do install -Dm644 $$page $(MANUAL)/$$page || exit; done
	$(REFRESH_LOADER)

uninstall:
	$(RM) $(call staged,$(BINDIR)/halo) $(call staged,$(INCLUDEDIR)/halo.h)
	$(RM) $(call staged,$(LIBDIR)/$(SONAME)) $(call staged,$(LIBDIR)/libhalo.so)
	$(RM) $(MAN_PAGE) $(COMPLETION) $(PKG_CONFIG_FILE)
	for page in $(MANUAL_PAGES); do $(RM) $(MANUAL)/$$page || exit; done
	rmdir $(MANUAL)/docs $(MANUAL) 2>/dev/null || true
	$(REFRESH_LOADER)

dist:
	@test -e .git || { echo 'make dist needs a git clone, and this folder is none' >&2; exit 1; }
	@git diff --quiet HEAD || echo 'the tarball holds the last commit, without your changes' >&2
	@mkdir -p $(BUILD)
	git archive --prefix=halo-$(VERSION)/ -o $(BUILD)/halo-$(VERSION).tar.gz HEAD
