EXTENSION = jsonl_fdw
MODULE_big = jsonl_fdw
DATA = $(wildcard sql/jsonl_fdw--*.sql)
PGFILEDESC = "jsonl_fdw - foreign-data wrapper for JSON Lines files"

OBJS = jsonl_fdw.o $(patsubst %.c,%.o,$(sort $(wildcard src/*/*.c)))
PG_CPPFLAGS = -I$(srcdir)/src
PG_CFLAGS = -MMD -MP
SHLIB_LINK = -ljson-c -lisal -lzstd -lcurl -lexpat
EXTRA_CLEAN = $(OBJS:.o=.d)

# Every suite stands alone, so their order does not matter.
SUITES = $(sort $(filter-out $(DATA),$(wildcard sql/*.sql)))
REGRESS = $(SUITES:sql/%.sql=%)
REGRESS_OPTS = --encoding=UTF8 --no-locale
BOTH_PARSERS = $(shell grep -l '^.i sql/include/setup_both_parsers' $(SUITES) /dev/null)

PG_CONFIG ?= pg_config

# These targets install what they need, so they work without PostgreSQL.
ifneq ($(filter-out bench dist deb,$(or $(MAKECMDGOALS),all)),)
# src/json includes no server header, so it is told when assertions are on.
PG_CPPFLAGS += $(if $(findstring cassert,$(shell $(PG_CONFIG) --configure)),-DJSONL_ASSERTIONS)
PGXS := $(shell $(PG_CONFIG) --pgxs)
ifeq ($(wildcard $(PGXS)),)
$(error PostgreSQL's server headers are missing: install them, or set PG_CONFIG)
endif
include $(PGXS)
endif

-include $(OBJS:.o=.d)
$(OBJS): Makefile
$(OBJS:.o=.bc): $(wildcard src/*/*.h)

# Reading suites must give the same results with json-c as the parser.
installcheck: installcheck-json-c
installcheck-json-c:
	JSONL_PARSER=json-c $(pg_regress_installcheck) $(REGRESS_OPTS) $(BOTH_PARSERS:sql/%.sql=%)

bench:
	bench/run

# The archive for PGXN holds what is committed.
DIST = $(EXTENSION)-$(shell sed -n 's/^  "version": "\(.*\)",$$/\1/p' META.json)
dist:
	git archive --format=zip --prefix=$(DIST)/ --output=$(DIST).zip HEAD

deb:
	scripts/deb

.PHONY: installcheck-json-c bench dist deb
