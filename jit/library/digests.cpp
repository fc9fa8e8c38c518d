// The blocks of MD5, SHA-1, SHA-256 and SHA-512, by OpenSSL's libcrypto.
//
// OpenSSL's low-level contexts are plain structs that begin with the same words as the JDK's state, so a helper copies
// the state in and out. These functions are deprecated in favour of opaque contexts, which cannot be used in that way.
// They are in every release of libcrypto.so.3, and need neither its configuration nor its initialisation.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/md5.h>
#include <openssl/sha.h>

#include <cstring>

#include "jit/library/helpers.h"
#include "vm/known/known.h"

namespace jit {
namespace {

using vm::Array;
using vm::Object;

// A helper holds up the collector, so a longer input is left to the JDK's loop, which calls a helper for each block.
constexpr int64_t kMostBytes = 1 << 19;

template <typename Context, typename Word, int Words, int BlockBytes, const auto& StateField>
struct Digest {
  static inline int (*update)(Context*, const void*, size_t) = nullptr;

  // Compresses each block that starts by `last`, and returns where the next would start.
  static int64_t compress(Object* digest, Array* data, int32_t start, int32_t last) {
    Array* state = StateField.get(vm::Ref<Object>(digest)).get();
    const int64_t bytes = ((int64_t{last} - start) / BlockBytes + 1) * BlockBytes;
    if (last < start || bytes > kMostBytes || !holds(state, 0, Words) || !holds(data, start, bytes)) return kDeclined;
    Context context;
    context.Nl = context.Nh = context.num = 0;  // nothing is buffered
    std::memcpy(&context, elementsOf<Word>(state), sizeof(Word[Words]));
    update(&context, elementsOf<uint8_t>(data) + start, bytes);
    std::memcpy(elementsOf<Word>(state), &context, sizeof(Word[Words]));
    return start + bytes;
  }

  static int64_t compressOne(Object* digest, Array* data, int32_t start) {
    return compress(digest, data, start, start);
  }
};

using Md5 = Digest<MD5_CTX, uint32_t, 4, MD5_CBLOCK, vm::known::MD5::state>;
using Sha1 = Digest<SHA_CTX, uint32_t, 5, SHA_CBLOCK, vm::known::SHA::state>;
using Sha256 = Digest<SHA256_CTX, uint32_t, 8, SHA256_CBLOCK, vm::known::SHA2::state>;
using Sha512 = Digest<SHA512_CTX, uint64_t, 8, SHA512_CBLOCK, vm::known::SHA5::state>;

// SHA2 and SHA5 have a subclass for each length of digest.
int64_t compressMany(Object* digest, Array* data, int32_t start, int32_t last) {
  const vm::Class& type = digest->type();
  if (vm::known::SHA2::klass.is(*type.superclass)) return Sha256::compress(digest, data, start, last);
  if (vm::known::SHA5::klass.is(*type.superclass)) return Sha512::compress(digest, data, start, last);
  if (vm::known::SHA::klass.is(type)) return Sha1::compress(digest, data, start, last);
  return vm::known::MD5::klass.is(type) ? Md5::compress(digest, data, start, last) : kDeclined;
}

bool bindCrypto(port::LibraryHandle library) {
  return bind(library, "MD5_Update", Md5::update) && bind(library, "SHA1_Update", Sha1::update) &&
         bind(library, "SHA256_Update", Sha256::update) && bind(library, "SHA512_Update", Sha512::update);
}

constinit OptionalLibrary crypto{OptionalLibrary::Home::System, "libcrypto.so.3", bindCrypto};

}  // namespace

void addDigestHelpers(LibraryHelpers& helpers) {
  using enum vm::Intrinsic;
  helpers.insert(helpers.end(), {
                                    {MD5_implCompress0, function(Md5::compressOne), &crypto},
                                    {SHA_implCompress0, function(Sha1::compressOne), &crypto},
                                    {SHA2_implCompress0, function(Sha256::compressOne), &crypto},
                                    {SHA5_implCompress0, function(Sha512::compressOne), &crypto},
                                    {DigestBase_implCompressMultiBlock0, function(compressMany), &crypto},
                                });
}

}  // namespace jit
