// libjpeg-turbo's default transform and upsampling are exact, and give the same bytes with or without vector code.
#include <csetjmp>

#include "decoders/decoders.hpp"
#include "decoders/jpeg_coefficients.hpp"

namespace kiln::offline {
namespace {

class JpegReader {
public:
    explicit JpegReader(std::string_view file) : file_(file) {
        jpeg_.err = jpeg_std_error(&errors_);
        jpeg_.client_data = this;
        errors_.error_exit = on_error;
        errors_.emit_message = on_message;
        progress_.progress_monitor = on_progress;
    }
    JpegReader(const JpegReader&) = delete;
    JpegReader& operator=(const JpegReader&) = delete;
    ~JpegReader() { jpeg_destroy_decompress(&jpeg_); }

    ImageSize read_header() {
        guarded([&] {
            jpeg_create_decompress(&jpeg_);
            jpeg_.progress = &progress_;
            jpeg_mem_src(&jpeg_, reinterpret_cast<const unsigned char*>(file_.data()),
                         static_cast<unsigned long>(file_.size()));
            jpeg_read_header(&jpeg_, TRUE);
        });
        return {jpeg_.image_width, jpeg_.image_height};
    }

    void read_rows(Pixels& pixels) {
        const bool is_cmyk = jpeg_.out_color_space == JCS_CMYK;
        if (!is_cmyk) jpeg_.out_color_space = JCS_EXT_RGBA;
        if (jpeg_has_multiple_scans(&jpeg_)) {
            coefficients_.emplace(jpeg_, pixels);
            jpeg_.mem->access_virt_barray = JpegCoefficients::access;
            jpeg_.mem->request_virt_barray = [](j_common_ptr jpeg, int, boolean, JDIMENSION, JDIMENSION, JDIMENSION) {
                return static_cast<JpegReader*>(jpeg->client_data)->coefficients_->next_array();
            };
        }
        guarded([&] {
            jpeg_start_decompress(&jpeg_);
            for (std::size_t y = 0; y < pixels.height; ++y) {
                JSAMPROW row = pixels.rgba[y * pixels.width].data();
                jpeg_read_scanlines(&jpeg_, &row, 1);
            }
            jpeg_finish_decompress(&jpeg_);
        });
        if (!is_cmyk) return;
        for (Texel& texel : pixels.rgba) {  // The inks are stored inverted, as Photoshop does.
            for (std::size_t k = 0; k < 3; ++k) texel[k] = static_cast<std::uint8_t>((texel[k] * texel[3] + 127) / 255);
            texel[3] = 255;
        }
    }

private:
    /// libjpeg needs longjmp to leave on an error, so `work` must make nothing that has a destructor.
    template <class Work>
    void guarded(const Work& work) {
        if (setjmp(exit_) == 0) {
            work();
            return;
        }
        if (errors_.msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
        if (errors_.msg_code == JWRN_JPEG_EOF) refuse_image(image_cut_short);
        std::array<char, JMSG_LENGTH_MAX> message{};
        errors_.format_message(reinterpret_cast<j_common_ptr>(&jpeg_), message.data());
        refuse_image(message.data());
    }

    static void on_error(j_common_ptr jpeg) { std::longjmp(static_cast<JpegReader*>(jpeg->client_data)->exit_, 1); }

    /// libjpeg only warns of missing or damaged data, and makes up the pixels.
    static void on_message(j_common_ptr jpeg, int /*level*/) {
        const int code = jpeg->err->msg_code;
        if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC)
            on_error(jpeg);
    }

    /// Each scan of a progressive file passes over the whole image, however few bytes it has.
    static void on_progress(j_common_ptr jpeg) {
        constexpr int max_scans = 100;
        if (static_cast<JpegReader*>(jpeg->client_data)->jpeg_.input_scan_number <= max_scans) return;
        jpeg->err->msg_code = JERR_BAD_SCAN_SCRIPT;
        jpeg->err->msg_parm.i[0] = max_scans;
        on_error(jpeg);
    }

    std::string_view file_;
    jpeg_decompress_struct jpeg_ = {};
    jpeg_error_mgr errors_ = {};
    jpeg_progress_mgr progress_ = {};
    std::optional<JpegCoefficients> coefficients_;
    std::jmp_buf exit_ = {};
};

void decode_jpeg(std::string_view file, Pixels& pixels) {
    JpegReader reader(file);
    reader.read_header();
    reader.read_rows(pixels);
}

}  // namespace

const ImageDecoder jpeg_decoder{[](std::string_view file) { return JpegReader(file).read_header(); }, decode_jpeg};

}  // namespace kiln::offline
