// Defines what libarchive.a of conda-forge calls in libiconv and OpenSSL, so a wheel needs neither.
#include <iconv.h>
#include <langinfo.h>

#include <cstddef>

extern "C" {

// The C library converts the names of members just as well.
iconv_t libiconv_open(const char* to, const char* from) { return iconv_open(to, from); }
int libiconv_close(iconv_t converter) { return iconv_close(converter); }
std::size_t libiconv(iconv_t converter, char** in, std::size_t* in_left, char** out,
                     std::size_t* out_left) {
  return iconv(converter, in, in_left, out, out_left);
}
const char* locale_charset() { return nl_langinfo(CODESET); }

// libarchive decrypts only with a passphrase, and smfit gives none. Null is OpenSSL's failure.
using handle = void*;
#define SMFIT_REFUSE(name) \
  handle name() { return nullptr; }
SMFIT_REFUSE(EVP_CIPHER_CTX_free)
SMFIT_REFUSE(EVP_CIPHER_CTX_new)
SMFIT_REFUSE(EVP_EncryptInit_ex)
SMFIT_REFUSE(EVP_EncryptUpdate)
SMFIT_REFUSE(EVP_MAC_CTX_free)
SMFIT_REFUSE(EVP_MAC_CTX_new)
SMFIT_REFUSE(EVP_MAC_fetch)
SMFIT_REFUSE(EVP_MAC_final)
SMFIT_REFUSE(EVP_MAC_free)
SMFIT_REFUSE(EVP_MAC_init)
SMFIT_REFUSE(EVP_MAC_update)
SMFIT_REFUSE(EVP_aes_128_ecb)
SMFIT_REFUSE(EVP_aes_192_ecb)
SMFIT_REFUSE(EVP_aes_256_ecb)
SMFIT_REFUSE(OPENSSL_cleanse)
SMFIT_REFUSE(PKCS5_PBKDF2_HMAC_SHA1)
}
