#include "controller/upgrade/certificate.h"

#include <openssl/x509v3.h>

#include "lib/api/host_key.h"
#include "lib/base/encoding.h"
#include "lib/base/random.h"
#include "lib/base/text.h"
#include "lib/kube/pem.h"

#define DAY (INT64_C(24) * 3600)
#define TIME_IN_USE (300 * DAY)
#define RENEWAL_MARGIN (60 * DAY)

DEFINE_AUTO(BIO *, BIO_free)
DEFINE_AUTO(ASN1_OCTET_STRING *, ASN1_OCTET_STRING_free)
DEFINE_AUTO(X509_EXTENSION *, X509_EXTENSION_free)

void serving_pair_clear(ServingPair *pair) {
    free(TAKE(pair->certificate));
    free(TAKE(pair->key));
}

static bool is_address(const char *host) {
    AUTO(ASN1_OCTET_STRING_free) ASN1_OCTET_STRING *address = a2i_IPADDRESS(host);
    return address;
}

static char *read_text(const Secret *secret, const char *name, const char *extension) {
    AUTO(free) char *key = xasprintf("%s.%s", name, extension);
    AUTO(buffer_clear) Buffer text = {0};
    return secret_read(secret, key, &text, NULL) < 0 ? NULL : buffer_take(&text);
}

static bool is_valid(const ServingPair *pair, const char *host, int64_t until) {
    if (!pair->certificate || !pair->key || !pem_key_matches(pair->certificate, pair->key))
        return false;
    AUTO(X509_free) X509 *certificate = pem_read_certificate(pair->certificate);
    int names_host =
        is_address(host) ? X509_check_ip_asc(certificate, host, 0) : X509_check_host(certificate, host, 0, 0, NULL);
    return names_host == 1 && X509_cmp_time(X509_get0_notAfter(certificate), &(time_t){until}) > 0;
}

static ServingPair read_pair(const Secret *secret, const char *name, const char *host, int64_t valid_until) {
    ServingPair pair = {read_text(secret, name, "crt"), read_text(secret, name, "key")};
    if (!is_valid(&pair, host, valid_until))
        serving_pair_clear(&pair);
    return pair;
}

ServingPair certificates_read(const Secret *secret, const char *host, Timestamp now) {
    return read_pair(secret, "tls", host, now.seconds);
}

static bool add_extension(X509 *certificate, int id, const char *value) {
    AUTO(X509_EXTENSION_free) X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, NULL, id, value);
    return extension && X509_add_ext(certificate, extension, -1);
}

static int issue(const char *host, Timestamp now, int64_t turns, ServingPair *ret, Error *error) {
    int r = host_key_generate(&ret->key, error);
    if (r < 0)
        return r;
    AUTO(EVP_PKEY_free) EVP_PKEY *key = pem_read_key(ret->key);
    AUTO(X509_free) X509 *certificate = must_allocate(X509_new());
    AUTO(BIO_free) BIO *output = must_allocate(BIO_new(BIO_s_mem()));
    AUTO(free) char *id = random_id(), *names = xasprintf("%s:%s", is_address(host) ? "IP" : "DNS", host);
    X509_NAME *subject = X509_get_subject_name(certificate);
    bool is_made = X509_set_version(certificate, X509_VERSION_3) &&
                   ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) &&
                   X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC, (unsigned char *)id, -1, -1, 0) &&
                   X509_set_issuer_name(certificate, subject) && X509_set_pubkey(certificate, key) &&
                   ASN1_TIME_set(X509_getm_notBefore(certificate), now.seconds - DAY) &&
                   ASN1_TIME_set(X509_getm_notAfter(certificate), now.seconds + turns * TIME_IN_USE + RENEWAL_MARGIN) &&
                   add_extension(certificate, NID_subject_alt_name, names) &&
                   add_extension(certificate, NID_ext_key_usage, "serverAuth") &&
                   X509_sign(certificate, key, EVP_sha256()) && PEM_write_bio_X509(output, certificate);
    if (!is_made)
        return error_set(error, EIO, "cannot make a certificate for %s", host);
    char *data;
    long size = BIO_get_mem_data(output, &data);
    ret->certificate = xstrndup(data, (size_t)size);
    return 0;
}

static json_t *encode(const char *text) {
    AUTO(free) char *encoded = base64_encode(text, strlen(text));
    return json_string(encoded);
}

int certificates_renew(const Secret *secret, const char *host, Timestamp now, json_t **ret_patch, Error *error) {
    AUTO(serving_pair_clear) ServingPair last = certificates_read(secret, host, now);
    *ret_patch = NULL;
    if (is_valid(&last, host, now.seconds + RENEWAL_MARGIN))
        return 0;
    AUTO(serving_pair_clear) ServingPair present = read_pair(secret, "next", host, now.seconds + RENEWAL_MARGIN);
    AUTO(serving_pair_clear) ServingPair next = {0};
    int r = (present.key ? 0 : issue(host, now, 1, &present, error)) ?: issue(host, now, 2, &next, error);
    if (r < 0)
        return r;
    AUTO(free) char *all = xasprintf("%s%s%s", last.certificate ?: "", present.certificate, next.certificate);
    *ret_patch = json_pack("{s:{s:o, s:o, s:o, s:o, s:o}}", "data", "tls.crt", encode(present.certificate), "tls.key",
                           encode(present.key), "next.crt", encode(next.certificate), "next.key", encode(next.key),
                           "ca.crt", encode(all));
    return 0;
}
