(show
 (let ((x 1) (y 2)) (let ((x y) (y x)) (list x y)))
 (let* ((x 1) (x (+ x 1)) (y (* x 5))) (list x y))
 (let loop ((i 0) (sum 0)) (if (> i 10) sum (loop (+ i 1) (+ sum i))))
 (let ((loop 5)) (let loop ((i loop)) (if (= i 0) 'done (loop (- i 1)))))
 (let loop ((i 0)) (if (= i 0) (begin (set! loop list) (loop 1)) 'stale))
 (letrec ((even (lambda (n) (or (= n 0) (odd (- n 1)))))
          (odd (lambda (n) (and (> n 0) (even (- n 1))))))
   (list (even 10) (odd 10)))
 (letrec* ((a 1) (b (+ a 1))) b)
 (let-values (((a b . c) (values 1 2 3 4)) (d (values))) (list a b c d))
 (let ((a 1)) (let-values (((a) (values 2)) ((b) (values a))) (list a b)))
 (let*-values (((a b) (values 1 2)) ((c) (+ a b))) c)
 (let () (define-values (a b . c) (values 1 2 3)) (define d 4) (list a b c d))
 (let () (define (f) (g)) (define (g) 7) (begin (define h (f))) h)
 (do ((i 0 (+ i 1)) (fixed 'k) (all '() (cons (lambda () i) all)))
     ((= i 3) (cons fixed (map (lambda (f) (f)) all))))
 (cond ((assv 2 '((1 . a) (2 . b))) => cdr) (else 'none))
 (cond (#f 1) ((+ 1 2)) (else 4))
 (let ((else #f) (=> 1)) (cond (else 'bound) (#t => 'plain)))
 (case (* 2 3) ((2 3 5) 'prime) ((4 6) 'composite) (else 'other))
 (case #\x ((#\a) 1) (else => list))
 (case 2 ((2) => -))
 (list (and) (or) (and 1 2) (or #f 3) (when 1 2 3) (unless #f 4))
 ((lambda all all))
 ((lambda (a . rest) (set! rest (cons a rest)) rest) 1 2 3)
 ((lambda (a b) a) 1)
 (let ((f (case-lambda ((a) 'one) ((a b) 'two) (all (length all)))))
   (list (f 1) (f 1 2) (f) (f 1 2 3)))
 (let ((count 0))
   (define (next!) (set! count (+ count 1)) count)
   (next!)
   (next!))
 (let ((x 5) (xs '(1 2))) `(a ,x ,@xs #(b ,x ,@xs) ,@'() . ,x))
 (equal? `(1 `(2 ,(3 ,(+ 1 3) ,@(list 5)))) '(1 `(2 ,(3 4 5))))
 '(1 . (2 . (3 #;4 #| a #| nested |# comment |# . 5)))
 (let ((if list) (car cdr)) (if 1 (car '(1 2)) 3))
 undefined-variable
 (5 6))

(define-values (low high) (floor/ 17 5))

(define-syntax swap!
  (syntax-rules () ((_ a b) (let ((held a)) (set! a b) (set! b held)))))

(define-syntax my-let*
  (syntax-rules ()
    ((_ () body ...) (let () body ...))
    ((_ ((x v) more ...) body ...) (let ((x v)) (my-let* (more ...) body ...)))))

(define-syntax define-lister
  (syntax-rules ()
    ((_ name) (define-syntax name
                (syntax-rules () ((_ x (... ...)) (list 'name x (... ...))))))))

(define-lister tagged)

(define-syntax shapes
  (syntax-rules (in)
    ((_ (a b ...) ...) '((a ...) (b ... ...) ((b ... a) ...)))
    ((_ #(x ... y) in z ...) '(y (x z ...) ...))
    ((_ _ . rest) 'other)))

(show
 (list low high)
 (let ((held 1) (other 2)) (swap! held other) (list held other))
 (let ((let 1) (set! 2)) (swap! let set!) (list let set!))
 (let ((result 5)) (or #f result))
 (my-let* ((a 1) (b (+ a 1))) (* a b))
 (tagged 1 2)
 (shapes (1 2 3) (4) (5 6))
 (shapes #(1 2 3) in 4 5)
 (let ((in 0)) (shapes #(1) in 2))
 (let ((x 'outer))
   (let-syntax ((get (syntax-rules () ((_) x)))) (let ((x 'inner)) (get))))
 (letrec-syntax ((count (syntax-rules ::: ()
                          ((_) 0)
                          ((_ a b :::) (+ 1 (count b :::))))))
   (count a b c))
 (let ()
   (define-syntax define-two
     (syntax-rules () ((_ a b) (begin (define held 9) (define a held) (define b a)))))
   (define held 1)
   (define-two p q)
   (list held p q)))

(show
 (cond-expand ((and r7rs (not r7rs)) 1) ((or absent (library (scheme base))) 2) (else 3)))

(define-record-type point (make-point y x) point? (x point-x set-point-x!) (y point-y))
(define-record-type other (make-other x) other? (x other-x))

(show
 (let ((p (make-point 1 2)))
   (set-point-x! p 3)
   (list (point-x p) (point-y p) (point? p) (other? p) (point? 5) (vector? p)))
 (point-x (make-other 1))
 (apply make-point (list 1))
 (map point-y (map make-point '(1 2) '(3 4))))
