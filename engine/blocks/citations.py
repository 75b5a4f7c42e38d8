"""The works that a report's methods cite."""

import re

# By the authors and year as they are cited.
REFERENCES = {
    ("Bock and Mislevy", 1982): "Bock, R. D., & Mislevy, R. J. (1982). Adaptive EAP estimation of ability in a "
    "microcomputer environment. Applied Psychological Measurement, 6, 431–444.",
    ("Chang and Ying", 1999): "Chang, H.-H., & Ying, Z. (1999). a-Stratified multistage computerized adaptive testing. "
    "Applied Psychological Measurement, 23, 211–222.",
    ("Cheng and Chang", 2009): "Cheng, Y., & Chang, H.-H. (2009). The maximum priority index method for severely "
    "constrained item selection in computerized adaptive testing. British Journal of Mathematical and Statistical "
    "Psychology, 62, 369–383.",
    ("Cohen and Albright", 2014): "Cohen, J., & Albright, L. (2014). Smarter Balanced adaptive item selection "
    "algorithm design report. American Institutes for Research.",
    ("Cohen", 1960): "Cohen, J. (1960). A coefficient of agreement for nominal scales. Educational and Psychological "
    "Measurement, 20, 37–46.",
    ("Cronbach", 1951): "Cronbach, L. J. (1951). Coefficient alpha and the internal structure of tests. Psychometrika, "
    "16, 297–334.",
    ("Cronbach, Schönemann and McKie", 1965): "Cronbach, L. J., Schönemann, P., & McKie, D. (1965). Alpha coefficients "
    "for stratified-parallel tests. Educational and Psychological Measurement, 25, 291–312.",
    ("Douglas and Mislevy", 2010): "Douglas, K. M., & Mislevy, R. J. (2010). Estimating classification accuracy for "
    "complex decision rules based on multiple scores. Journal of Educational and Behavioral Statistics, 35, 280–306.",
    ("Efron", 2016): "Efron, B. (2016). Empirical Bayes deconvolution estimates. Biometrika, 103, 1–20.",
    ("Guo", 2006): "Guo, F. (2006). Expected classification accuracy using the latent distribution. Practical "
    "Assessment, Research & Evaluation, 11(6).",
    ("Haberman", 2008): "Haberman, S. J. (2008). When can subscores have value? Journal of Educational and Behavioral "
    "Statistics, 33, 204–229.",
    ("Haebara", 1980): "Haebara, T. (1980). Equating logistic ability scales by a weighted least squares method. "
    "Japanese Psychological Research, 22, 144–149.",
    ("Hanson and Brennan", 1990): "Hanson, B. A., & Brennan, R. L. (1990). An investigation of classification "
    "consistency indexes estimated under alternative strong true score models. Journal of Educational Measurement, 27, "
    "345–359.",
    ("Holland and Thayer", 1988): "Holland, P. W., & Thayer, D. T. (1988). Differential item performance and the "
    "Mantel-Haenszel procedure. In H. Wainer & H. I. Braun (Eds.), Test validity (pp. 129–145). Lawrence Erlbaum "
    "Associates.",
    ("Huynh and Meyer", 2010): "Huynh, H., & Meyer, P. (2010). Use of robust z in detecting unstable items in item "
    "response theory models. Practical Assessment, Research & Evaluation, 15(2).",
    ("Kang and Chen", 2008): "Kang, T., & Chen, T. T. (2008). Performance of the generalized S-X² item fit index for "
    "polytomous IRT models. Journal of Educational Measurement, 45, 391–406.",
    ("Kolen and Brennan", 2014): "Kolen, M. J., & Brennan, R. L. (2014). Test equating, scaling, and linking: Methods "
    "and practices (3rd ed.). Springer.",
    ("Kolen, Zeng and Hanson", 1996): "Kolen, M. J., Zeng, L., & Hanson, B. A. (1996). Conditional standard errors of "
    "measurement for scale scores using IRT. Journal of Educational Measurement, 33, 129–140.",
    ("Lee", 2010): "Lee, W.-C. (2010). Classification consistency and accuracy for complex assessments using item "
    "response theory. Journal of Educational Measurement, 47, 1–17.",
    ("Lim, Davey and Wells", 2021): "Lim, H., Davey, T., & Wells, C. S. (2021). A recursion-based analytical approach "
    "to evaluate the performance of MST. Journal of Educational Measurement, 58, 154–178.",
    ("Livingston and Lewis", 1995): "Livingston, S. A., & Lewis, C. (1995). Estimating the consistency and accuracy of "
    "classifications based on test scores. Journal of Educational Measurement, 32, 179–197.",
    ("Lord", 1965): "Lord, F. M. (1965). A strong true-score theory, with applications. Psychometrika, 30, 239–270.",
    ("Lord", 1980): "Lord, F. M. (1980). Applications of item response theory to practical testing problems. Lawrence "
    "Erlbaum Associates.",
    ("Lord and Wingersky", 1984): "Lord, F. M., & Wingersky, M. S. (1984). Comparison of IRT true-score and "
    "equipercentile observed-score “equatings”. Applied Psychological Measurement, 8, 453–461.",
    ("Masters", 1982): "Masters, G. N. (1982). A Rasch model for partial credit scoring. Psychometrika, 47, 149–174.",
    ("Michaelides and Haertel", 2014): "Michaelides, M. P., & Haertel, E. H. (2014). Selection of common items as an "
    "unrecognized source of variability in test equating. Applied Measurement in Education, 27, 46–57.",
    ("Muraki", 1992): "Muraki, E. (1992). A generalized partial credit model: Application of an EM algorithm. Applied "
    "Psychological Measurement, 16, 159–176.",
    ("Orlando and Thissen", 2000): "Orlando, M., & Thissen, D. (2000). Likelihood-based item-fit indices for "
    "dichotomous item response theory models. Applied Psychological Measurement, 24, 50–64.",
    ("Rudner", 2005): "Rudner, L. M. (2005). Expected classification accuracy. Practical Assessment, Research & "
    "Evaluation, 10(13).",
    ("Samejima", 1969): "Samejima, F. (1969). Estimation of latent ability using a response pattern of graded scores. "
    "Psychometrika Monograph Supplement, 17.",
    ("Shin, Chien, Way and Swanson", 2009): "Shin, C. D., Chien, Y., Way, W. D., & Swanson, L. (2009). Weighted "
    "penalty model for content balancing in CATS. Pearson.",
    ("Stocking and Lord", 1983): "Stocking, M. L., & Lord, F. M. (1983). Developing a common metric in item response "
    "theory. Applied Psychological Measurement, 7, 201–210.",
    ("Sympson and Hetter", 1985): "Sympson, J. B., & Hetter, R. D. (1985). Controlling item-exposure rates in "
    "computerized adaptive testing. In Proceedings of the 27th Annual Meeting of the Military Testing Association (pp. "
    "973–977). Navy Personnel Research and Development Center.",
    ("Thissen and others", 1995): "Thissen, D., Pommerich, M., Billeaud, K., & Williams, V. S. L. (1995). "
    "Item response theory for scores on tests including polytomous items with ordered responses. Applied Psychological "
    "Measurement, 19, 39–49.",
    ("van der Linden", 2005): "van der Linden, W. J. (2005). Linear models for optimal test design. Springer.",
    ("van der Linden and Reese", 1998): "van der Linden, W. J., & Reese, L. M. (1998). A model for optimal constrained "
    "adaptive testing. Applied Psychological Measurement, 22, 259–270.",
    ("van der Linden and Veldkamp", 2004): "van der Linden, W. J., & Veldkamp, B. P. (2004). Constraining item "
    "exposure in computerized adaptive testing with shadow tests. Journal of Educational and Behavioral Statistics, "
    "29, 273–291.",
    ("Warm", 1989): "Warm, T. A. (1989). Weighted likelihood estimation of ability in item response theory. "
    "Psychometrika, 54, 427–450.",
    ("Wyse and Hao", 2012): "Wyse, A. E., & Hao, S. (2012). An evaluation of item response theory classification "
    "accuracy and consistency indices. Applied Psychological Measurement, 36, 602–624.",
    ("Yen", 1984): "Yen, W. M. (1984). Effects of local item dependence on the fit and equating performance of the "
    "three-parameter logistic model. Applied Psychological Measurement, 8, 125–145.",
    ("Yi, Wang and Ban", 2001): "Yi, Q., Wang, T., & Ban, J.-C. (2001). Effects of scale transformation and "
    "test-termination rule on the precision of ability estimation in computerized adaptive testing. Journal of "
    "Educational Measurement, 38, 267–292.",
    ("Zwick, Donoghue and Grima", 1993): "Zwick, R., Donoghue, J. R., & Grima, A. (1993). Assessment of differential "
    "item functioning for performance tasks. Journal of Educational Measurement, 30, 233–251.",
}


def cited_in(text: str) -> list[str]:
    """List alphabetically the works that `text` cites as "Warm (1989)", "Warm's (1989)" or "(Warm, 1989)"."""
    cited = (
        reference
        for (authors, year), reference in REFERENCES.items()
        if re.search(rf"{re.escape(authors)}(?:['’]s)?(?:,| \() ?(?:\d{{4}}, )*{year}\b", text)
    )
    return sorted(cited, key=str.casefold)
