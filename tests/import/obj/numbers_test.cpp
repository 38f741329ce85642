#include "obj/numbers.hpp"

#include <gmock/gmock.h>

#include <random>

namespace kiln::offline::obj {
namespace {

std::string padded(const std::string& word) {
    return word + ' ' + std::string(scan_padding, '\0');
}

void expect_as_fast_float(DecimalScanner& scanner, const std::string& word) {
    const std::string text = padded(word);
    float value = 0;
    ASSERT_EQ(scanner.scan(text.data(), value), text.data() + word.size()) << word;
    ASSERT_EQ(std::bit_cast<std::uint32_t>(value), std::bit_cast<std::uint32_t>(to_float(word).value_or(1))) << word;
}

TEST(ObjNumbers, TheFastPathRoundsAsFastFloatDoes) {
    std::mt19937 random(1);
    const auto digits = [&](std::size_t count) {
        std::string text(count, '0');
        for (char& c : text) c = static_cast<char>('0' + random() % 10);
        return text;
    };
    DecimalScanner scanner;
    for (int i = 0; i < 100'000; ++i) {
        std::string word = i % 2 == 0 ? "-" : "";
        word += digits(1 + random() % 7);
        if (i % 9 != 0) word += '.' + digits(random() % 9);
        expect_as_fast_float(scanner, word);
    }
}

TEST(ObjNumbers, TheFastPathIsRightBesideTies) {
    DecimalScanner scanner;
    for (const char* word : {"8388608.5", "8388609.5", "8388608.50000001", "8388609.49999999", "4194304.25000001",
                             "65536.00390625", "65536.00390626", "9999999.99999999", "-0.0", "0.00000001"}) {
        expect_as_fast_float(scanner, word);
    }
}

TEST(ObjNumbers, TheFastPathLeavesOtherFormsAlone) {
    for (const char* word :
         {"", "-", "+1", ".5", "1e3", "0.123456789", "12345678", "000000001", "1,5", "1.5\xB0", "1:"}) {
        float value = 0;
        EXPECT_EQ(DecimalScanner().scan(padded(word).data(), value), nullptr) << word;
    }
}

TEST(ObjNumbers, DigitsEndAtAnyOtherByte) {
    DigitScanner scanner;
    for (int byte = 0; byte < 256; ++byte) {
        if (byte >= '0' && byte <= '9') continue;
        for (std::size_t length = 0; length <= 8; ++length) {
            const std::string digits = std::string("90817263").substr(0, length);
            const std::string text = padded(digits + static_cast<char>(byte) + "55");
            const char* at = text.data();
            ASSERT_EQ(scanner.scan(at), to_integer(digits).value_or(0));
            ASSERT_EQ(at, text.data() + length);
        }
    }
}

}  // namespace
}  // namespace kiln::offline::obj
