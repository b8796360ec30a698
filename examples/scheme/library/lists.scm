;;; Lists: those of R7RS, and the best known of SRFI 1.

(define (%check-end who end list)
  (unless (null? end) (error (string-append who ": expected a list, got") list)))

(define (list-tail list count)
  (if (= count 0) list (list-tail (cdr list) (- count 1))))

(define (list-ref list index) (car (list-tail list index)))
(define (list-set! list index element) (set-car! (list-tail list index) element))

(define (make-list count . rest)
  (vector->list (apply make-vector count rest)))

(define (list-copy list)
  (do ((rest list (cdr rest))
       (copied '() (cons (car rest) copied)))
      ((not (pair? rest)) (fold cons rest copied))))

;;; Traversals. Those of several lists stop with the shortest.

(define (%all-pairs? lists)
  (or (null? lists) (and (pair? (car lists)) (%all-pairs? (cdr lists)))))

(define (%fold who combine initial list)
  (do ((rest list (cdr rest))
       (result initial (combine (car rest) result)))
      ((not (pair? rest)) (%check-end who rest list) result)))

;; A list of the lists' first elements, then one of their second, and so on.
(define (%rows lists)
  (do ((lists lists (map cdr lists))
       (rows '() (cons (map car lists) rows)))
      ((not (%all-pairs? lists)) (reverse rows))))

(define (%spread procedure) (lambda (row) (apply procedure row)))

(define (%spread-before procedure)
  (lambda (row last) (apply procedure (append row (list last)))))

(define (map procedure list . more)
  (if (pair? more)
      (map (%spread procedure) (%rows (cons list more)))
      (do ((rest list (cdr rest))
           (results '() (cons (procedure (car rest)) results)))
          ((not (pair? rest)) (%check-end "map" rest list) (reverse results)))))

(define (for-each procedure list . more)
  (if (pair? more)
      (for-each (%spread procedure) (%rows (cons list more)))
      (do ((rest list (cdr rest)))
          ((not (pair? rest)) (%check-end "for-each" rest list))
        (procedure (car rest)))))

(define (fold combine initial list . more)
  (if (pair? more)
      (fold (%spread-before combine) initial (%rows (cons list more)))
      (%fold "fold" combine initial list)))

(define (fold-right combine initial list . more)
  (if (pair? more)
      (fold-right (%spread-before combine) initial (%rows (cons list more)))
      (fold combine initial (reverse list))))

(define (fold-left combine initial list . more)
  (fold (lambda (row result) (apply combine result row))
        initial
        (%rows (cons list more))))

(define (reduce combine initial list)
  (if (null? list) initial (%fold "reduce" combine (car list) (cdr list))))

(define (append-map procedure . lists) (apply append (apply map procedure lists)))

(define (filter keep? list)
  (define (add element kept) (if (keep? element) (cons element kept) kept))
  (reverse (%fold "filter" add '() list)))

(define (remove drop? list) (filter (lambda (element) (not (drop? element))) list))
(define (delete item list) (remove (lambda (element) (equal? item element)) list))

;;; Searches

;; A search that has gone on for long checks that it is not going in circles.
(define (%search who found? list)
  (let loop ((rest list) (steps 0))
    (cond ((or (not (pair? rest)) (and (= steps 100000) (not (list? rest))))
           (%check-end who rest list)
           #f)
          ((found? (car rest)) rest)
          (else (loop (cdr rest) (+ steps 1))))))

(define (find-tail found? list) (%search "find-tail" found? list))
(define (find found? list) (cond ((%search "find" found? list) => car) (else #f)))

(define (member item list . rest)
  (let ((same? (%optional rest equal?)))
    (%search "member" (lambda (element) (same? item element)) list)))

(define (assoc key entries . rest)
  (let ((same? (%optional rest equal?)))
    (cond ((%search "assoc" (lambda (entry) (same? key (car entry))) entries) => car)
          (else #f))))

(define (any test list . more)
  (cond ((pair? more) (any (%spread test) (%rows (cons list more))))
        ((null? list) #f)
        (else (or (test (car list)) (any test (cdr list))))))

(define (every test list . more)
  (cond ((pair? more) (every (%spread test) (%rows (cons list more))))
        ((null? list) #t)
        ((null? (cdr list)) (test (car list)))
        (else (and (test (car list)) (every test (cdr list))))))

;;; Parts

(define first car)
(define second cadr)
(define third caddr)
(define drop list-tail)

(define (take list count)
  (do ((rest list (cdr rest))
       (count count (- count 1))
       (taken '() (cons (car rest) taken)))
      ((= count 0) (reverse taken))))

(define list-head take)

(define (last-pair list) (if (pair? (cdr list)) (last-pair (cdr list)) list))
(define (last list) (car (last-pair list)))

(define (iota count . rest)
  (let ((start (%optional rest 0))
        (step (if (= (length rest) 2) (cadr rest) 1)))
    (do ((index (- count 1) (- index 1))
         (numbers '() (cons (+ start (* index step)) numbers)))
        ((< index 0) numbers))))

;;; A stable merge sort, of a list or a vector

(define (%merge left right less?)
  (let loop ((left left) (right right) (merged '()))
    (cond ((null? left) (fold cons right merged))
          ((null? right) (fold cons left merged))
          ((less? (car right) (car left))
           (loop left (cdr right) (cons (car right) merged)))
          (else (loop (cdr left) right (cons (car left) merged))))))

(define (sort items less?)
  (define (sort-first count list)
    (if (< count 2)
        (take list count)
        (let ((half (quotient count 2)))
          (%merge (sort-first half list)
                  (sort-first (- count half) (list-tail list half))
                  less?))))
  (if (vector? items)
      (list->vector (sort (vector->list items) less?))
      (sort-first (length items) items)))
