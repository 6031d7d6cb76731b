#include "support/support.h"

#include <locale.h>
#include <stdlib.h>

void use_decimal_comma_locale()
{
    if (!file_exists("/usr/share/i18n/locales/de_DE"))
        skip_test("no locale sources; install locales");
    const char *directory = make_temp_directory();
    process_run((ProcessSpec){.argv = ARGV("localedef", "-i", "de_DE", "-f", "ISO-8859-1",
                                           format_text("%s/de_DE", directory))});
    setenv("LOCPATH", directory, 1);
    assert_non_null(setlocale(LC_NUMERIC, "de_DE"));
}
