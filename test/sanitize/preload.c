/*
 * preload.c
 *	  Looks for leaks when a process that has loaded the extension ends.
 *
 * LeakSanitizer's own check at exit would also judge the commands that the
 * server runs, and would change exit codes.
 */
#include <dlfcn.h>
#include <sanitizer/lsan_interface.h>

__attribute__((destructor)) static void
report_leaks(void)
{
	if (dlsym(RTLD_DEFAULT, "jsonl_fdw_handler"))
		__lsan_do_recoverable_leak_check();
}
