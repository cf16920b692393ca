#include "agent/bootstrap/ntp.h"

#include "agent/bootstrap/files.h"
#include "lib/base/file.h"
#include "lib/base/text.h"

#define MAX_CONFIGURATION_BYTES (1024 * 1024)
#define TIMESYNCD_DROP_IN "/etc/systemd/timesyncd.conf.d/90-ferrule.conf"

/* In cloud-init's order of preference. */
static const struct Daemon {
    NtpClient client;
    const char *program;
    const char *configuration;
    const char *service;
    const char *unit_file; /* where the rest does not tell two distributions apart */
} daemons[] = {
    {NTP_CLIENT_CHRONY, "/usr/sbin/chronyd", "/etc/chrony/chrony.conf", "chrony.service"},
    {NTP_CLIENT_CHRONY, "/usr/sbin/chronyd", "/etc/chrony.conf", "chronyd.service"},
    {NTP_CLIENT_TIMESYNCD, "/lib/systemd/systemd-timesyncd", TIMESYNCD_DROP_IN, "systemd-timesyncd.service"},
    {NTP_CLIENT_NTP, "/usr/sbin/ntpd", "/etc/ntpsec/ntp.conf", "ntpsec.service"},
    {NTP_CLIENT_NTP, "/usr/sbin/ntpd", "/etc/ntp.conf", "ntpd.service", "/usr/lib/systemd/system/ntpd.service"},
    {NTP_CLIENT_NTP, "/usr/sbin/ntpd", "/etc/ntp.conf", "ntp.service"},
};

static const struct Daemon *find_daemon(NtpClient wanted) {
    FOR_EACH_IN_ARRAY(daemon, daemons)
        if ((wanted == NTP_CLIENT_AUTO || wanted == daemon->client) && access(daemon->program, X_OK) == 0 &&
            (!daemon->unit_file || access(daemon->unit_file, F_OK) == 0) &&
            (daemon->client == NTP_CLIENT_TIMESYNCD || access(daemon->configuration, F_OK) == 0))
            return daemon;
    return NULL;
}

static void configure_timesyncd(const NtpStep *ntp, Buffer *out) {
    buffer_append_text(out, "[Time]\nNTP=\n"); /* the empty one drops the servers of other files */
    FOR_EACH(server, &ntp->servers)
        buffer_printf(out, "NTP=%s\n", *server);
    FOR_EACH(pool, &ntp->pools)
        buffer_printf(out, "NTP=%s\n", *pool);
}

/* chrony and ntpd name their sources alike. Ubuntu keeps its pools in a folder; those from DHCP, in /run, stay. */
static bool names_sources(const StringList *words) {
    return words->count > 1 && (streq(words->items[0], "server") || streq(words->items[0], "pool") ||
                                (streq(words->items[0], "sourcedir") && text_after_prefix(words->items[1], "/etc/")));
}

static int replace_sources(const char *path, const NtpStep *ntp, Buffer *out, Error *error) {
    AUTO(buffer_clear) Buffer present = {0};
    int r = file_read(path, MAX_CONFIGURATION_BYTES, &present, error);
    if (r < 0)
        return r;
    AUTO(string_list_clear) StringList lines = string_list_split(present.data, "\n");
    FOR_EACH(line, &lines) {
        AUTO(string_list_clear) StringList words = string_list_split(*line, " \t");
        if (!names_sources(&words))
            buffer_printf(out, "%s\n", *line);
    }
    FOR_EACH(pool, &ntp->pools)
        buffer_printf(out, "pool %s iburst\n", *pool);
    FOR_EACH(server, &ntp->servers)
        buffer_printf(out, "server %s iburst\n", *server);
    return 0;
}

static int configure(const Run *run, UndoLog *undo_log, const struct Daemon *daemon, const NtpStep *ntp, Error *error) {
    AUTO(buffer_clear) Buffer text = {0};
    int r = 0;
    if (daemon->client == NTP_CLIENT_TIMESYNCD)
        configure_timesyncd(ntp, &text);
    else
        r = replace_sources(daemon->configuration, ntp, &text, error);
    /* Entered before the file, so that it is undone after it. */
    r = r ?: undo_log_add(run, undo_log, &(Change){CHANGE_SERVICE_RECONFIGURED, (char *)daemon->service}, error);
    FileWrite write = {daemon->configuration, &text, 0644, OWNER_KEPT, OWNER_KEPT};
    return r ?: files_write(run, undo_log, &write, error);
}

int ntp_apply(Run *run, UndoLog *undo_log, const NtpStep *ntp, Error *error) {
    const struct Daemon *daemon = find_daemon(ntp->client);
    if (!daemon) {
        string_list_add(&run->warnings, "ntp: the time daemon is not installed, so none was configured");
        return 0;
    }
    int r = ntp->servers.count + ntp->pools.count > 0 ? configure(run, undo_log, daemon, ntp, error) : 0;
    r = r ?: run_program(run, ARGV("systemctl", "restart", daemon->service), NULL, error);
    if (r > 0)
        string_list_take(&run->warnings, xasprintf("ntp: %s could not be restarted", daemon->service));
    return r < 0 ? r : 0;
}

int ntp_undo_reconfigured_service(const Run *run, UNUSED const UndoLog *undo_log, const Change *change, Error *error) {
    int r = run_program(run, ARGV("systemctl", "try-restart", change->name), NULL, error);
    return r < 0 ? r : 0;
}
