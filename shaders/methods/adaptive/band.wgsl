// A band is one range of spatial frequencies of an image, with zero mean and unit variance everywhere,
// and 0 where the image is invalid. It is processed in blocks of BLOCK x BLOCK samples.
const BLOCK = 8;

// Marks an invalid pixel in a plane of pixel values or of their local means.
const INVALID = -1e30f;

// A packed band holds four signed bytes a word, in which 1 stands for this many standard deviations.
const CLIP = 3.5;
